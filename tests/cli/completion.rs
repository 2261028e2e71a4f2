//! The completion scripts, in the real shells.

use crate::support::*;

#[test]
fn each_shell_completes_commands_flags_and_values() {
    let shells = [
        ("bash --norc", "source <(readygate completion bash)"),
        ("zsh -f", "autoload compinit; compinit -u; source <(readygate completion zsh)"),
        ("fish --no-config", "readygate completion fish | source"),
    ];
    side_by_side(shells, |(shell, setup)| {
        let terminal = Terminal::run(shell, (120, 40));
        terminal.press(&[&format!("{setup}; printf 'set%s\\n' -up"), "Enter"]);
        terminal.wait_for("set-up");
        for (typed, completed) in [
            ("readygate valid", "readygate validate"),
            ("readygate deploy/db --fail-stu", "readygate deploy/db --fail-stuck-after"),
            ("readygate job a b --min-ob", "readygate job a b --min-objects"),
            ("readygate rbac --service", "readygate rbac --service-account"),
            ("readygate deploy/db --explain lo", "readygate deploy/db --explain logs"),
        ] {
            terminal.press(&["C-u", typed, "Tab"]);
            terminal.wait_for(completed);
        }
    });
}
