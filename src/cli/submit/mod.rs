//! `weft submit`

mod slurm;
mod words;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::value_parser;

use self::slurm::{Job, Script};
use self::words::{Typed, is_in};
use super::options::{DeviceOptions, EncodingOptions, LookOptions};
use super::render::series::frames::range_text;
use super::render::series::plan::{Plan, Take};
use super::{Console, Failure, Outcome, console, files, render, setup};
use crate::{Checkpoint, Part};

pub const EXAMPLES: &str = "\
Examples:
  weft submit scene.glb --spp 16384 -o final.png --parts 8 -- --gpus=1 --time=1:00:00
      One picture on eight GPUs, merged by a job that waits for them
  weft submit scene.glb --frames all -o frames/####.png --tasks 10 -- --gpus=1
      An animation's frames, dealt out to ten tasks";

/// Options of `weft render` that submitting sets itself, or whose file all tasks would share.
const NOT_FOR_TASKS: [&str; 8] = [
    "checkpoint",
    "discard_checkpoint",
    "part",
    "save_at",
    "preview",
    "preview_rate",
    "stats",
    "trace",
];

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Slurm")]
#[command(mut_args = |option| match option.get_id().as_str() {
    id if NOT_FOR_TASKS.contains(&id) => option.hide(true),
    "checkpoint_interval" => option.requires(clap::builder::Resettable::Reset),
    "scenes" => option.help_heading(None).help("The scene, as for weft render"),
    _ => option,
})]
pub struct Arguments {
    /// The tasks that share a picture's samples, or an animation's frames
    #[arg(long, visible_alias = "parts", value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(Part::MAX_COUNT)))]
    tasks: u32,
    /// Run no more tasks than this at a time
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    at_once: Option<u32>,
    /// Where checkpoints and logs go [default: the first output's name, with .job added]
    #[arg(long, value_name = "FOLDER")]
    job_folder: Option<PathBuf>,
    /// An option of sbatch for the merge job alone, as in --merge-option=--time=10; repeatable
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    merge_option: Vec<OsString>,
    /// Print a script that submits the jobs, and submit nothing
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    render: Typed<render::Arguments>,
    /// Options of sbatch, for every job
    #[arg(last = true, value_name = "SBATCH_OPTION", help_heading = "Slurm")]
    sbatch: Vec<OsString>,
}

pub fn run(arguments: &Arguments, console: Console) -> Outcome {
    arguments.check()?;
    let plan = Plan::new(&arguments.render.parsed)?;
    let scene = plan.scenes[0];
    let Some(take) = plan.take(scene)?.0 else {
        console.note("Every picture has been written, so nothing was submitted");
        return Ok(());
    };
    setup::print_warnings(&take.scene, console);
    let first = plan.shot(scene, take.timeline.frames[0]);
    let folder = arguments.job_folder.clone();
    let folder = folder.unwrap_or_else(|| first.pictures[0].with_added_extension("job"));
    let submission = Submission::new(arguments, scene, &folder)?;
    let (array, merge) = match first.frame {
        Some(_) => (submission.frames(&take)?, None),
        None => submission.parts(&take).map(|(array, merge)| (array, Some(merge)))?,
    };
    if arguments.print {
        let script = slurm::printed(&submission.here.join(&folder), &array, merge.as_ref());
        return std::io::stdout().write_all(&script.0).map_err(Failure::failed);
    }
    plan.prepare_files(&take)?;
    files::make_folder(&folder)?;
    let array = array.submit(None)?;
    console.note(format_args!("Job {array} renders; its logs go to {}", folder.display()));
    console::print(&array)?;
    let Some(merge) = merge else { return Ok(()) };
    let merge = merge.submit(Some(&array)).map_err(|failure| {
        Failure::Failed(format!(
            "{failure}; when job {array} is done, join its parts with weft merge"
        ))
    })?;
    console.note(format_args!("Job {merge} merges once that is done"));
    console::print(merge)
}

impl Arguments {
    fn check(&self) -> Outcome {
        let render = &self.render.parsed;
        let is_array = |option: &OsString| {
            ["--array", "-a"].iter().any(|name| option.to_string_lossy().starts_with(name))
        };
        let fault = if let Some(word) = self.render.words(|id| NOT_FOR_TASKS.contains(&id)).first()
        {
            format!("{} cannot be used with weft submit", word.display())
        } else if render.scenes.len() > 1 {
            "weft submit takes one scene; options of sbatch go after --".into()
        } else if self.sbatch.iter().chain(&self.merge_option).any(is_array) {
            "weft sets sbatch's --array itself, from --tasks and --at-once".into()
        } else if !render.motion.is_moving() && render.sampling.spp.is_none() {
            "tasks share a picture's samples, so it needs --spp".into()
        } else {
            return Ok(());
        };
        Err(Failure::Usage(fault))
    }
}

fn option(name: &str, path: &Path) -> OsString {
    OsString::from_iter([format!("--{name}=").as_ref(), path.as_os_str()])
}

struct Submission<'a> {
    arguments: &'a Arguments,
    scene: Option<&'a Path>,
    program: PathBuf,
    /// The current folder, which the other paths may be relative to.
    here: PathBuf,
    folder: PathBuf,
}

impl<'a> Submission<'a> {
    fn new(arguments: &'a Arguments, scene: Option<&'a Path>, folder: &Path) -> Outcome<Self> {
        let lost = |error| Failure::Failed(format!("cannot tell where weft is running: {error}"));
        let here = std::env::current_dir().map_err(lost)?;
        let program = std::env::current_exe().map_err(lost)?;
        Ok(Self { arguments, scene, program, here, folder: folder.into() })
    }

    /// An array that renders a picture's parts, and the job that merges them.
    fn parts(&self, take: &Take) -> Outcome<(Job, Job)> {
        let (count, render) = (self.arguments.tasks, &self.arguments.render);
        let paths =
            Vec::from_iter((0..count).map(|index| self.folder.join(format!("part-{index}.exr"))));
        // Parts that an earlier submission left are continued, if they are of this picture.
        for (index, path) in (0..).zip(&paths).filter(|(index, path)| *index == 0 || path.exists())
        {
            Checkpoint::open(path, &take.scene, &take.settings, Some(Part::new(index, count)?))?;
        }
        let is_output = |id: &str| id == "outputs" || is_in::<EncodingOptions>(id);

        let mut task = self.script();
        task.code("exec").words([&self.program]).code(" render");
        task.words(render.words(|id| !is_output(id) && id != "skip_existing"));
        task.code(&format!(" \\\n    --part \"$SLURM_ARRAY_TASK_ID/{count}\""));
        task.words([option("checkpoint", &self.folder.join("part-"))])
            .code("\"$SLURM_ARRAY_TASK_ID\".exr");

        let mut merge = self.script();
        merge.code("exec").words([&self.program]).code(" merge");
        merge.words(take.shots[0].pictures.iter().map(|path| option("output", path)));
        merge.words(render.words(|id| {
            is_in::<EncodingOptions>(id) || is_in::<LookOptions>(id) || is_in::<DeviceOptions>(id)
        }));
        merge.code(" --");
        paths.iter().for_each(|path| _ = merge.code(" \\\n   ").words([path]));
        merge.code("\n");
        let mut options = self.options("weft-merge", "merge.log");
        options.insert(0, "--kill-on-invalid-dep=yes".into());
        options.extend(self.arguments.merge_option.clone());
        Ok((self.array(task, count as usize), Job { options, script: merge }))
    }

    /// An array whose tasks take frames in turn, which evens out slow stretches.
    fn frames(&self, take: &Take) -> Outcome<Job> {
        // A requeued task skips what is there, and could not tell an older render's frames apart.
        if let Some(shot) = take.shots.iter().find(|shot| shot.is_finished()) {
            return Err(Failure::Usage(format!(
                "{} is there already; remove the old frames, or keep them with --skip-existing",
                shot.pictures[0].display()
            )));
        }
        let frames: Vec<u32> = take.shots.iter().filter_map(|shot| shot.frame).collect();
        let count = frames.len().min(self.arguments.tasks as usize);
        let mut task = self.script();
        task.code("case $SLURM_ARRAY_TASK_ID in\n");
        for index in 0..count {
            let own: Vec<u32> = frames[index..].iter().copied().step_by(count).collect();
            task.code(&format!("    {index}) frames={} ;;\n", range_text(&own)));
        }
        task.code("esac\nexec").words([&self.program]).code(" render");
        task.words(self.arguments.render.words(|id| !["frames", "skip_existing"].contains(&id)));
        task.code(" \\\n    --frames \"$frames\" --skip-existing --discard-checkpoint");
        task.words([option("checkpoint", &self.folder.join("frame-####.exr"))]);
        Ok(self.array(task, count))
    }

    /// Scripts end in `exec`, so that Slurm's SIGTERM reaches weft and it saves its checkpoint.
    fn script(&self) -> Script {
        let mut script = Script::default();
        script.code("#!/bin/sh\nset -e\ncd").words([&self.here]).code("\n");
        script
    }

    fn array(&self, mut script: Script, count: usize) -> Job {
        if let Some(scene) = self.scene {
            script.code(" --").words([scene]);
        }
        script.code("\n");
        let throttle = self.arguments.at_once.map(|most| format!("%{most}")).unwrap_or_default();
        let mut options = self.options("weft", "task-%a.log");
        options.push(format!("--array=0-{}{throttle}", count - 1).into());
        Job { options, script }
    }

    /// The user's come last, and so win.
    fn options(&self, name: &str, log: &str) -> Vec<OsString> {
        let own = [&format!("--job-name={name}"), "--requeue", "--open-mode=append"];
        let own = own
            .into_iter()
            .map(OsString::from)
            .chain([slurm::log_option(&self.here.join(&self.folder), log)]);
        own.chain(self.arguments.sbatch.clone()).collect()
    }
}
