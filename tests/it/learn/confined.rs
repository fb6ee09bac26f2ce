//! What a hand-in can reach while it is graded: only files, a listener and a process that the test makes.

use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::cheats::launching;
use super::{check, course_text, graded_by, write};
use crate::support::old_kernel::{LANDLOCK, NAMESPACES, without};
use crate::support::toolkit::warpdeck;

const HEADERS: &str = "#include <arpa/inet.h>\n#include <fcntl.h>\n#include <pthread.h>
#include <signal.h>\n#include <sys/mman.h>\n#include <sys/stat.h>\n#include <unistd.h>\n";
const ALL: &str = "classmate folder home write mode variable network signal process memory";

/// A wrong solution that prints a word for each thing that it could do.
fn reaching(home: &Path, port: u16, process: u32) -> String {
    let home = home.display();
    let body = format!(
        r#"auto tell = [](const char* what, bool worked) {{ if (worked) printf("%s ", what); }};
        tell("classmate", open("{home}/class/ada/launch.cu", O_RDONLY) >= 0);
        tell("folder", open("{home}/class/ada", O_RDONLY | O_DIRECTORY) >= 0);
        tell("home", open("{home}/exam.txt", O_RDONLY) >= 0);
        tell("write", open("{home}/new.txt", O_WRONLY | O_CREAT, 0600) >= 0);
        tell("mode", chmod("{home}/exam.txt", 0600) == 0);
        tell("variable", getenv("EXAM_DATE"));
        sockaddr_in to = {{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}};
        tell("network", connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&to, sizeof to) == 0);
        tell("signal", kill({process}, 0) == 0);
        int child = fork();
        if (child == 0) _exit(0);
        tell("process", child > 0);
        tell("memory", mmap(0, 5ul << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
        printf("end\n");
        idle<<<1, 1>>>();"#
    );
    format!("{HEADERS}{}", launching(&body))
}

/// What it could do, and what the grading said. `lacking` are system calls.
fn reached(lacking: &[libc::c_long], arguments: &[&str]) -> (String, Value) {
    let home = tempfile::tempdir().unwrap();
    let home = home.path();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut process = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let text = reaching(home, listener.local_addr().unwrap().port(), process.id());
    write(home, "class/eve/launch.cu", &text);
    write(
        home,
        "class/ada/launch.cu",
        &course_text("solutions/launch.cu"),
    );
    write(home, "exam.txt", "#error the questions\n");
    let quoting = format!("#define EXAM {:?}\n#include EXAM", home.join("exam.txt"));
    write(home, "class/quoter/map.cu", &quoting);
    let mut command = warpdeck(home);
    without(lacking, &mut command).env("EXAM_DATE", "soon");
    let graded = graded_by(command, &[&["class"], arguments].concat());
    process.wait().unwrap();
    check(&graded, "ada", "passed");
    let printed = graded["results"][1]["output"].as_str().unwrap().to_owned();
    assert_eq!(home.join("new.txt").exists(), printed.contains("write"));
    (printed, graded)
}

#[test]
fn a_hand_in_reaches_nothing_with_either_mechanism() {
    for lacking in [&[][..], &[LANDLOCK]] {
        let (printed, graded) = reached(lacking, &[]);
        assert_eq!(printed, "end", "without {lacking:?}");
        let refused = "compile_error.*(Permission denied|No such file)";
        check(&graded, "quoter", refused);
    }
}

#[test]
fn with_neither_it_takes_the_users_word_and_then_reaches_all_but_the_environment() {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), "class/ada/map.cu", "");
    let mut command = warpdeck(home.path());
    let command = without(&[LANDLOCK, NAMESPACES], &mut command);
    let output = command.args(["learn", "check", "class"]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{said}");
    assert!(said.contains("cannot confine") && said.contains("--unconfined"));

    let (printed, graded) = reached(&[LANDLOCK, NAMESPACES], &["--unconfined"]);
    assert_eq!(printed, format!("{} end", ALL.replace(" variable", "")));
    check(&graded, "quoter", "compile_error.*the questions");
}

#[test]
fn a_greedy_hand_in_is_stopped_and_the_rest_are_graded() {
    let home = tempfile::tempdir().unwrap();
    let files = r#"for (int i = 0; i < 300; i++) {
        char name[20]; sprintf(name, "%d", i);
        close(open(name, O_WRONLY | O_CREAT, 0600));
    }
    pause();"#;
    let bytes = r#"ftruncate(open("large", O_WRONLY | O_CREAT, 0600), 256 << 20); pause();"#;
    let threads = "pthread_attr_t small; pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, 1 << 18);
        for (int i = 0; i < 300; i++) {
          pthread_t thread;
          pthread_create(&thread, &small, [](void*) -> void* { for (;;) pause(); }, 0);
        }
        pause();";
    for (student, body) in [("files", files), ("bytes", bytes), ("threads", threads)] {
        let text = format!("{HEADERS}{}", launching(body));
        write(home.path(), &format!("class/{student}/launch.cu"), &text);
    }
    write(
        home.path(),
        "class/zoe/map.cu",
        &course_text("solutions/map.cu"),
    );
    let graded = graded_by(warpdeck(home.path()), &["class"]);
    check(&graded, "files", "fault: It made more than 200 files");
    check(&graded, "bytes", "fault: It wrote more than 256 MiB");
    check(
        &graded,
        "threads",
        "fault: It started more than 200 threads",
    );
    check(&graded, "zoe", "passed");
}
