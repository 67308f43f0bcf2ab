//! `weft serve`: the viewer in a browser.

use std::net::{IpAddr, Ipv4Addr};

use super::view::ViewerOptions;
use super::{Console, Outcome, console};
use crate::viewer::Server;

#[derive(clap::Args)]
pub struct Arguments {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 7878)]
    port: u16,
    /// The address to listen on. Traffic is not encrypted, so prefer an SSH tunnel to changing it
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    listen: IpAddr,
    /// A name by which browsers may reach this machine, besides localhost; repeatable
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    #[command(flatten)]
    viewer: ViewerOptions,
}

pub fn run(arguments: &Arguments, console: Console) -> Outcome {
    let server = Server::bind((arguments.listen, arguments.port).into(), &arguments.allow_host)?;
    let viewer = arguments.viewer.start(console)?;
    console::print(server.url())?;
    let (address, port) = (server.address(), server.address().port());
    if address.ip().is_loopback() {
        console.note(format_args!(
            "Open that address in a browser. From another machine, first run there:\n  \
             ssh -N -L {port}:{address} USER@THIS_MACHINE\nCtrl-C stops the server."
        ));
    } else {
        console.warn("anyone on this network can read the token and the pictures as they pass");
    }
    server.run(viewer)
}
