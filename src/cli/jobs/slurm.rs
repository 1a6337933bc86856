//! Handing a job's shards to Slurm, which does all the scheduling.

use super::Outcome;
use crate::{
    cli::flags::division::DivisionFlags,
    error::{Error, Result},
    files::write_atomically,
    workspace::Workspace,
};
use serde_json::json;
use std::{
    env,
    ffi::OsString,
    path::{self, Path},
    process::Command,
};

const DEFAULT_SHARDS: usize = 32;

/// Writes the two scripts into `folder/slurm`, then submits the unfinished shards and a merge to follow them.
pub fn submit(workspace: Workspace, folder: &Path, tasks: usize, flags: &DivisionFlags) -> Result<Outcome> {
    let earlier = workspace.shards()?.unwrap_or(DEFAULT_SHARDS);
    let shards = flags.shards.map_or(earlier, |shards| shards as usize).min(tasks);
    workspace.divide(shards)?;
    let unfinished: Vec<usize> = workspace.unfinished_shards(tasks)?.iter().map(|shard| shard.number()).collect();

    let folder = path::absolute(folder).map_err(|source| Error::read(folder, source))?;
    let scripts = folder.join("slurm");
    let of_shard = format!(" --shard \"$SLURM_ARRAY_TASK_ID/{shards}\"");
    write_script(&scripts.join("shard.sh"), "resume", &folder, &of_shard)?;
    write_script(&scripts.join("merge.sh"), "merge", &folder, "")?;
    // A shard may start at once, and must find the folder free.
    drop(workspace);

    let submit = |name, log, option: Option<String>| sbatch(&scripts, name, log, &flags.sbatch, option);
    let list = Some(format!("--array={}", ranges(&unfinished))).filter(|_| !unfinished.is_empty());
    let array = list.map(|list| submit("shard", "shard-%a.log", Some(list))).transpose()?;
    // After a failed shard too, so that the merge names it rather than waiting for ever.
    let merge = submit("merge", "merge.log", array.as_ref().map(|array| format!("--dependency=afterany:{array}")))?;

    let submitted = array.as_ref().map_or("No shard is left".into(), |array| {
        format!("Submitted {} of {shards} shards as job {array}", unfinished.len())
    });
    Ok(Outcome {
        json: json!({ "shards": shards, "submitted": unfinished, "array_job": array, "merge_job": merge }),
        text: format!("{submitted}; job {merge} will merge them. Scripts and logs are in {}", scripts.display()),
    })
}

fn write_script(path: &Path, command: &str, folder: &Path, flags: &str) -> Result<()> {
    let program = env::current_exe().map_err(|source| Error::read("the path of metamdp itself", source))?;
    write_atomically(path, |script| {
        script.write_all(
            &[b"#!/bin/sh\nexec ", &*quoted(&program), b" ", command.as_bytes(), b" ", &quoted(folder)].concat(),
        )?;
        writeln!(script, "{flags} --threads \"${{SLURM_CPUS_PER_TASK:-1}}\"")
    })
}

/// A path as one word of a POSIX shell.
fn quoted(path: &Path) -> Vec<u8> {
    let pieces: Vec<&[u8]> = path.as_os_str().as_encoded_bytes().split(|&byte| byte == b'\'').collect();
    [b"'", &*pieces.join(&br"'\''"[..]), b"'"].concat()
}

/// Increasing `numbers` as sbatch takes them: 1-3,7.
fn ranges(numbers: &[usize]) -> String {
    let spell = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(spell).collect::<Vec<_>>().join(",")
}

/// Submits the script `name` and gives its job id. The `users` options override our defaults, but not `option`.
fn sbatch(scripts: &Path, name: &str, log: &str, users: &[OsString], option: Option<String>) -> Result<String> {
    let mut sbatch = Command::new("sbatch");
    sbatch.arg(format!("--job-name=metamdp-{name}")).arg(format!("--output={log}")).arg("--chdir").arg(scripts);
    sbatch.args(users).args(option).arg("--parsable").arg(scripts.join(name).with_extension("sh"));
    let kept =
        format!("Nothing is lost: the scripts are in {}, and the same command submits them again", scripts.display());
    let output = sbatch.output().map_err(|cause| {
        Error::Unsupported(format!("cannot run sbatch ({cause}); use --slurm where Slurm is on the PATH. {kept}"))
    })?;
    let [answer, complaint] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    match answer.lines().last().and_then(|line| line.split(';').next()) {
        Some(id) if output.status.success() => Ok(id.trim().to_owned()),
        _ => Err(Error::Unsupported(format!("sbatch refused the {name} job ({}). {kept}", complaint.trim()))),
    }
}
