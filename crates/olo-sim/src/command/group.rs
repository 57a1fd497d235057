//! A program together with the processes that it starts.

pub use platform::Group;

#[cfg(unix)]
mod platform {
    use std::io::{self, Read, Write};
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// A line on its input kills the group. The end of its input means that olo has died, of Ctrl-C
    /// or anything else, and the terminal's signals do not reach the group: it is interrupted first.
    const KEEPER: &str = "trap '' INT TERM HUP TTIN TTOU; echo
        read order || { kill -s INT 0; sleep 1; }; kill -s KILL 0";

    /// A process group, led by a shell that sees to it that the group does not outlive olo.
    /// Dropping it lets the other members be.
    pub struct Group {
        keeper: Child,
    }

    impl Group {
        /// A new group, which `command` will join.
        pub fn around(command: &mut Command) -> io::Result<Self> {
            let mut keeper = Command::new("/bin/sh");
            keeper.args(["-c", KEEPER]).process_group(0);
            keeper.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
            let mut group = Self { keeper: keeper.spawn()? };
            // Its empty line says that signals meant for the others no longer stop it.
            group.keeper.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?.read_exact(&mut [0])?;
            command.process_group(group.keeper.id().cast_signed());
            Ok(group)
        }

        /// Kills every member.
        pub fn kill(&mut self) {
            if let Some(Ok(())) = self.keeper.stdin.as_mut().map(|orders| orders.write_all(b"\n")) {
                // It dies with the others, so its status says nothing.
                let _ = self.keeper.wait();
            }
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            // It may have ended already, and then there is nothing left to do.
            let _ = self.keeper.kill().and_then(|()| self.keeper.wait());
        }
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn the_group_ends_when_its_owner_vanishes() {
            let mut command = Command::new("sleep");
            let mut group = Group::around(command.arg("30")).unwrap();
            let mut member = command.spawn().unwrap();
            // That is all that the keeper sees of a process that is killed.
            group.keeper.stdin = None;
            assert_eq!(member.wait().unwrap().code(), None);
        }
    }
}

/// Without process groups, only the program itself can be ended.
#[cfg(not(unix))]
mod platform {
    pub struct Group;

    impl Group {
        pub fn around(_: &mut std::process::Command) -> std::io::Result<Self> {
            Ok(Self)
        }

        pub fn kill(&mut self) {}
    }
}
