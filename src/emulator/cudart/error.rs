//! Error codes, the last error of each host thread, and the sticky error of the device.

use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::{CString, c_char};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicI32, Ordering};

use super::log::IgnoredError;
use super::runtime;
use super::stack::Stack;
use crate::emulator::findings::{Fate, SourceLine};
use crate::emulator::streams::Device;
use crate::emulator::{Finding, FindingKind};
use crate::locks::lock;

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code(pub i32);

impl Code {
    pub const SUCCESS: Self = Self(0);
    pub const INVALID_VALUE: Self = Self(1);
    pub const OUT_OF_MEMORY: Self = Self(2);
    pub const INVALID_CONFIGURATION: Self = Self(9);
    pub const INVALID_PITCH: Self = Self(12);
    pub const INVALID_SYMBOL: Self = Self(13);
    pub const INVALID_CHANNELS: Self = Self(20);
    pub const INVALID_DIRECTION: Self = Self(21);
    pub const INVALID_FILTER_SETTING: Self = Self(26);
    pub const INVALID_NORM_SETTING: Self = Self(27);
    pub const DEVICE_UNAVAILABLE: Self = Self(46);
    pub const MISSING_CONFIGURATION: Self = Self(52);
    pub const TOO_MANY_PENDING: Self = Self(69);
    pub const INVALID_FUNCTION: Self = Self(98);
    pub const INVALID_DEVICE: Self = Self(101);
    pub const UNSUPPORTED_LIMIT: Self = Self(215);
    pub const NO_PEER_ACCESS: Self = Self(217);
    pub const OPERATING_SYSTEM: Self = Self(304);
    pub const INVALID_HANDLE: Self = Self(400);
    pub const ILLEGAL_STATE: Self = Self(401);
    pub const NOT_READY: Self = Self(600);
    pub const ILLEGAL_ADDRESS: Self = Self(700);
    pub const OUT_OF_RESOURCES: Self = Self(701);
    pub const LAUNCH_TIMEOUT: Self = Self(702);
    pub const PEER_ACCESS_ENABLED: Self = Self(704);
    pub const PEER_ACCESS_NOT_ENABLED: Self = Self(705);
    pub const ASSERT: Self = Self(710);
    pub const ALREADY_REGISTERED: Self = Self(712);
    pub const NOT_REGISTERED: Self = Self(713);
    pub const MISALIGNED_ADDRESS: Self = Self(716);
    pub const INVALID_ADDRESS_SPACE: Self = Self(717);
    pub const INVALID_PC: Self = Self(718);
    pub const LAUNCH_FAILURE: Self = Self(719);
    pub const COOPERATIVE_TOO_LARGE: Self = Self(720);
    pub const NOT_PERMITTED: Self = Self(800);
    pub const NOT_SUPPORTED: Self = Self(801);
    pub const CAPTURE_UNSUPPORTED: Self = Self(900);
    pub const CAPTURE_INVALIDATED: Self = Self(901);
    pub const CAPTURE_MERGE: Self = Self(902);
    pub const CAPTURE_UNMATCHED: Self = Self(903);
    pub const CAPTURE_UNJOINED: Self = Self(904);
    pub const CAPTURE_ISOLATION: Self = Self(905);
    pub const CAPTURE_IMPLICIT: Self = Self(906);
    pub const CAPTURED_EVENT: Self = Self(907);
    pub const CAPTURE_WRONG_THREAD: Self = Self(908);
    pub const UPDATE_FAILURE: Self = Self(910);

    pub fn because(self, cause: impl Into<String>) -> Failure {
        Failure {
            code: self,
            cause: Some(cause.into()),
            advice: None,
            launch: None,
        }
    }

    /// An answer that is no mistake of this call's.
    pub fn unexplained(self) -> Failure {
        Failure {
            code: self,
            cause: None,
            advice: None,
            launch: None,
        }
    }

    /// Its name and its description, as NVIDIA's runtime gives them.
    fn texts(self) -> &'static [CString; 2] {
        static UNKNOWN: LazyLock<[CString; 2]> =
            LazyLock::new(|| [c"unrecognized error code"; 2].map(CString::from));
        static KNOWN: LazyLock<HashMap<Code, [CString; 2]>> = LazyLock::new(|| {
            let row = |line: &str| {
                let mut cells = line.split('\t');
                let code = Code(cells.next()?.parse().ok()?);
                let mut text = || CString::new(cells.next()?).ok();
                Some((code, [text()?, text()?]))
            };
            include_str!("errors.tsv").lines().filter_map(row).collect()
        });
        KNOWN.get(&self).unwrap_or(&UNKNOWN)
    }
}

/// What `cudaGetErrorString` says of a code.
pub fn error_text(code: i32) -> String {
    Code(code).texts()[1].to_string_lossy().into_owned()
}

pub type Outcome = Result<(), Failure>;

/// An error for the program, and for its author the cause that CUDA does not give.
pub struct Failure {
    code: Code,
    cause: Option<String>,
    /// Whole sentences, where there is evidence of what to change.
    advice: Option<String>,
    launch: Option<Box<FailedLaunch>>,
}

pub struct FailedLaunch {
    pub kernel: String,
    /// Where the `<<< >>>` stands, if it was written that way.
    pub chevrons: Option<Stack>,
}

impl Failure {
    pub fn invalid(cause: impl Into<String>) -> Self {
        Code::INVALID_VALUE.because(cause)
    }

    pub fn code(&self) -> Code {
        self.code
    }

    /// Its cause and its advice.
    pub fn sentences(&self) -> String {
        let advice = self.advice.iter().map(|it| format!(" {it}"));
        self.cause
            .iter()
            .map(|it| format!("{it}."))
            .chain(advice)
            .collect()
    }

    /// The same, with what CUDA says. None if it is no mistake of this call's.
    pub fn why(&self) -> Option<String> {
        let said = self.code.texts()[1].to_string_lossy();
        let advice = self.advice.as_ref().map(|it| format!(" {it}"));
        let (cause, advice) = (self.cause.as_ref()?, advice.unwrap_or_default());
        Some(format!("{cause} (CUDA says \"{said}\").{advice}"))
    }

    pub fn with_code(self, code: Code) -> Self {
        Self { code, ..self }
    }

    pub fn advising(self, advice: Option<impl Into<String>>) -> Self {
        let advice = advice.map(Into::into);
        Self { advice, ..self }
    }

    pub fn of_launch(self, launch: FailedLaunch) -> Self {
        let launch = Some(Box::new(launch));
        Self { launch, ..self }
    }

    /// For a launch that no program looks after. None if its cause has been reported already.
    pub fn into_finding(self, at: Option<SourceLine>) -> Option<Finding> {
        let (kernel, cause) = (self.launch?.kernel, self.cause?);
        let message = format!("{kernel} never ran: {cause}.");
        Some(Finding::new(FindingKind::LaunchFailed, at, message).in_kernel(&kernel))
    }
}

#[derive(Clone, Copy)]
struct LastError {
    code: Code,
    /// Its entry among the ignored errors.
    ignored: Option<IgnoredError>,
    from_launch: bool,
}

thread_local! {
    static LAST: Cell<Option<LastError>> = const { Cell::new(None) };
}

/// Not behind a lock, because every call reads it.
static STICKY: AtomicI32 = AtomicI32::new(0);

/// The error that every use of the device gives after a kernel has faulted.
pub fn sticky() -> Option<Code> {
    Some(Code(STICKY.load(Ordering::Relaxed))).filter(|code| *code != Code::SUCCESS)
}

pub fn stick(code: Code) {
    STICKY.store(code.0, Ordering::Relaxed);
}

/// Fails as every use of the device does after a fault, whose cause has been reported already.
pub fn check_device() -> Outcome {
    sticky().map_or(Ok(()), |code| Err(code.unexplained()))
}

/// As [`check_device`], for the start of a call.
pub fn check_call() -> Outcome {
    match Device::is_in_task() {
        true => Err(Code::NOT_PERMITTED.because("a stream's host function may make no CUDA call")),
        false => check_device(),
    }
}

pub fn known_flags(flags: u32, known: u32) -> Result<u32, Failure> {
    match flags & !known {
        0 => Ok(flags),
        unknown => Err(Failure::invalid(format!(
            "{unknown:#x} is not one of its flags"
        ))),
    }
}

/// Records a failed call of `function`, as ignored if the program throws its result away.
pub fn fail(function: &str, failure: Failure) -> Code {
    let (code, launch) = (failure.code, failure.launch.as_deref());
    let from_launch = launch.is_some();
    let ignored = failure.why().and_then(|why| note(function, &why, launch));
    // To CUDA this is an answer, and no error to remember.
    if code != Code::NOT_READY {
        LAST.set(Some(LastError {
            code,
            ignored,
            from_launch,
        }));
    }
    code
}

/// As [`fail`], for a library, which keeps no last error. `status` is the name of its answer.
pub fn fail_in_library(function: &str, failure: &Failure, status: &str) {
    if failure.cause.is_some() {
        note(
            function,
            &format!("{} It returned {status}.", failure.sentences()),
            None,
        );
    }
}

fn note(function: &str, why: &str, launch: Option<&FailedLaunch>) -> Option<IgnoredError> {
    let chevrons = launch.and_then(|launch| launch.chevrons);
    let stack = chevrons.unwrap_or_else(Stack::here);
    let (finding, cure) = match launch {
        Some(FailedLaunch { kernel, .. }) => {
            let message = format!("{kernel} never ran: {why}");
            let finding = Finding::new(FindingKind::LaunchFailed, stack.line(), message);
            let cure = "call cudaGetLastError() after each launch";
            (finding.in_kernel(kernel), cure)
        }
        None => {
            let message = format!("{function} failed: {why}");
            let finding = Finding::new(FindingKind::CallFailed, stack.line(), message);
            (finding, "check what each call returns")
        }
    };
    let discarded = chevrons.is_some() || stack.fate(function) != Fate::Used;
    let mut log = lock(&runtime().log);
    if discarded {
        return Some(log.ignore(finding, cure));
    }
    log.notice(finding);
    None
}

fn hand_over(last: Option<LastError>, function: &str) -> Code {
    let Some(last) = last else {
        return Code::SUCCESS;
    };
    if let Some(ticket) = last.ignored
        && Stack::here().fate(function).settles(last.from_launch)
    {
        lock(&runtime().log).pardon(ticket);
    }
    last.code
}

pub extern "C" fn get_last() -> Code {
    hand_over(LAST.take(), "cudaGetLastError")
}

pub extern "C" fn peek_at_last() -> Code {
    hand_over(LAST.get(), "cudaPeekAtLastError")
}

pub extern "C" fn name(code: Code) -> *const c_char {
    code.texts()[0].as_ptr()
}

pub extern "C" fn description(code: Code) -> *const c_char {
    code.texts()[1].as_ptr()
}
