//! The help. `-h` fits one screen, and a command shows only the flags that it alone has.

use clap::{Args, Command};

/// `G` is a gate's flags, which some other commands take too.
pub fn text<G: Args>(mut tree: Command, command: Option<&str>, is_brief: bool) -> String {
    if is_brief && matches!(command, None | Some("wait")) {
        return include_str!("brief_help.txt").into();
    }
    tree.build();
    let Some(command) = command.and_then(|name| tree.find_subcommand(name)).cloned() else {
        return tree.render_help().to_string();
    };
    let of_a_gate = G::augment_args(Command::new("readygate"));
    let is_borrowed = matches!(command.get_name(), "diagnose" | "validate" | "rbac");
    let mut command = command.mut_args(|arg| {
        let is_hidden = is_borrowed && of_a_gate.get_arguments().any(|other| other.get_id() == arg.get_id());
        if is_hidden { arg.hide(true) } else { arg }
    });
    if is_borrowed {
        let usage = format!("readygate {} [TARGET] [FLAGS]", command.get_name());
        command = command.override_usage(usage);
    }
    command.render_help().to_string()
}
