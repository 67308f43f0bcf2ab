// The connection to the server: commands go out; the state and the frames come in.
"use strict";

const byId = (id) => document.getElementById(id);
const picture = byId("picture");
const token = encodeURIComponent(new URLSearchParams(location.search).get("token"));
const RETRY_MILLISECONDS = { first: 250, longest: 4000 };

let socket = null;
/** The newest state from the server. */
let state = null;

/** Relative, so that the page also works under a proxy's prefix. */
function address(path) {
  return new URL(`${path}?token=${token}`, location.href);
}

function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function connect(delay = RETRY_MILLISECONDS.first) {
  const own = new WebSocket(address("socket").href.replace(/^http/, "ws"));
  // Frames are decoded in the background, but must be shown in order.
  let shown = Promise.resolve();
  own.onopen = () => {
    delay = RETRY_MILLISECONDS.first;
    byId("offline").hidden = true;
    sendSize();
  };
  own.onmessage = ({ data }) => {
    shown = shown
      .then(() => (typeof data === "string" ? showState(JSON.parse(data)) : showFrame(data)))
      .catch(reportError)
      .then(() => own === socket && send("ack"));
  };
  own.onclose = async () => {
    const offline = byId("offline");
    offline.hidden = false;
    offline.textContent = "The connection is lost. Trying again…";
    const answer = await fetch(address(".")).catch(() => null);
    if (answer?.status === 403) {
      offline.textContent = "The server has been restarted. Open the new address that it printed.";
    }
    setTimeout(connect, delay, Math.min(2 * delay, RETRY_MILLISECONDS.longest));
  };
  socket = own;
}

async function showFrame(jpeg) {
  const bitmap = await createImageBitmap(jpeg);
  [picture.width, picture.height] = [bitmap.width, bitmap.height];
  picture.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
}

/** The view's size in the screen's own pixels. */
function ownSize() {
  const box = picture.getBoundingClientRect();
  return [box.width, box.height].map((side) => Math.round(side * devicePixelRatio));
}

/** All pages share one view, whose size is that of the page that was last used. */
function sendSize() {
  send({ resize: ownSize() });
}

async function download(button) {
  button.disabled = true;
  try {
    const answer = await fetch(address(`download.${button.dataset.download}`));
    if (!answer.ok) throw new Error(await answer.text());
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await answer.blob());
    link.download = `${state.name}-view.${button.dataset.download}`;
    link.click();
    setTimeout(URL.revokeObjectURL, 60_000, link.href);
  } catch (error) {
    showNotice(`The download failed: ${error.message}`);
  } finally {
    button.disabled = false;
  }
}
