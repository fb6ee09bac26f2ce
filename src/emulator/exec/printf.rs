//! A kernel's `printf`. As in CUDA, the host's C library formats each field.

use std::ffi::{CString, c_int};

use super::FaultKind;

/// Reads so many aligned bytes at a generic address.
pub type Reader<'a> = dyn FnMut(u64, u32) -> Result<u64, FaultKind> + 'a;

/// The widest field, so that a stray width cannot ask for gigabytes.
const MAX_FIELD: usize = 1 << 20;

pub fn c_string(address: u64, limit: usize, read: &mut Reader) -> Result<Vec<u8>, FaultKind> {
    let bytes =
        (0..limit as u64).map(|index| read(address.wrapping_add(index), 1).map(|byte| byte as u8));
    bytes.take_while(|byte| byte != &Ok(0)).collect()
}

struct Arguments<'a, 'r> {
    next: u64,
    count: u32,
    read: &'a mut Reader<'r>,
}

impl Arguments<'_, '_> {
    fn take(&mut self, size: u32) -> Result<u64, FaultKind> {
        let address = self.next.wrapping_add(u64::from(size) - 1) & !(u64::from(size) - 1);
        self.next = address.wrapping_add(size.into());
        self.count += 1;
        (self.read)(address, size)
    }
}

/// Appends the text to `out`, and returns how many arguments it used.
pub fn format(
    format: u64,
    arguments: u64,
    read: &mut Reader,
    out: &mut Vec<u8>,
) -> Result<u32, FaultKind> {
    let text = c_string(format, usize::MAX, read)?;
    let mut arguments = Arguments {
        next: arguments,
        count: 0,
        read,
    };
    let mut rest = &text[..];
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        out.extend(&rest[..start]);
        rest = &rest[start..];
        let is_option = |byte: &u8| b"-+ #0123456789.*hlLzjt".contains(byte);
        let Some(options) = rest[1..].iter().position(|byte| !is_option(byte)) else {
            break;
        };
        let (specification, after) = rest.split_at(options + 2);
        field(specification, &mut arguments, out)?;
        rest = after;
    }
    out.extend(rest);
    Ok(arguments.count)
}

enum Argument {
    Integer(i64),
    Double(f64),
    Text(CString),
}

fn field(
    specification: &[u8],
    arguments: &mut Arguments,
    out: &mut Vec<u8>,
) -> Result<(), FaultKind> {
    let (options, conversion) = (
        &specification[1..specification.len() - 1],
        specification[specification.len() - 1],
    );
    let mut pattern = String::from("%");
    for &option in options
        .iter()
        .filter(|option| !option.is_ascii_alphabetic())
    {
        match option {
            b'*' => match arguments.take(4)? as i32 {
                // A negative precision is no precision.
                ..0 if pattern.ends_with('.') => drop(pattern.pop()),
                number => pattern += &number.to_string(),
            },
            _ => pattern.push(option.into()),
        }
    }
    let is_long = options.iter().any(|option| b"lLzjt".contains(option));
    let argument = match conversion {
        b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
            let shorts = options.iter().filter(|&&option| option == b'h').count();
            pattern += if is_long {
                "ll"
            } else {
                &"hh"[..shorts.min(2)]
            };
            Argument::Integer(arguments.take(if is_long { 8 } else { 4 })? as i64)
        }
        b'c' => Argument::Integer(arguments.take(4)? as i64),
        b'p' => Argument::Integer(arguments.take(8)? as i64),
        b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
            Argument::Double(f64::from_bits(arguments.take(8)?))
        }
        b's' => {
            let precision = pattern
                .split_once('.')
                .map(|(_, digits)| digits.parse().unwrap_or(0));
            let text = match arguments.take(8)? {
                0 => b"(null)".to_vec(),
                address => c_string(address, precision.unwrap_or(usize::MAX), arguments.read)?,
            };
            Argument::Text(CString::new(text).unwrap_or_default())
        }
        _ => {
            out.extend(if conversion == b'%' {
                b"%"
            } else {
                specification
            });
            return Ok(());
        }
    };
    pattern.push(conversion.into());
    render(&CString::new(pattern).unwrap_or_default(), &argument, out);
    Ok(())
}

fn render(pattern: &CString, argument: &Argument, out: &mut Vec<u8>) {
    let print = |buffer: &mut [u8]| -> c_int {
        let (to, size, pattern) = (buffer.as_mut_ptr().cast(), buffer.len(), pattern.as_ptr());
        // SAFETY: the pattern has one conversion, which takes this argument from one register.
        unsafe {
            match argument {
                Argument::Integer(value) => libc::snprintf(to, size, pattern, *value),
                Argument::Double(value) => libc::snprintf(to, size, pattern, *value),
                Argument::Text(text) => libc::snprintf(to, size, pattern, text.as_ptr()),
            }
        }
    };
    let length = usize::try_from(print(&mut [])).unwrap_or(0).min(MAX_FIELD);
    let start = out.len();
    out.resize(start + length + 1, 0);
    print(&mut out[start..]);
    out.pop();
}
