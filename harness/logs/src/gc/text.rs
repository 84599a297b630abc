//! Numbers and sizes as HotSpot prints them. Each reader gives the value and the text after it.

// Inlined so that each constant becomes a few compares instead of a call.
#[inline(always)]
pub(super) fn after<'a>(text: &'a [u8], needle: &str) -> Option<&'a [u8]> {
    let needle = needle.as_bytes();
    for at in memchr::memchr_iter(*needle.first()?, text) {
        if let Some(rest) = text[at..].strip_prefix(needle) {
            return Some(rest);
        }
    }
    None
}

#[inline(always)]
pub(super) fn contains(text: &[u8], needle: &str) -> bool {
    after(text, needle).is_some()
}

#[inline(always)]
pub(super) fn starts_with_any(text: &[u8], prefixes: &[&str]) -> bool {
    for prefix in prefixes {
        let prefix = prefix.as_bytes();
        if text.first() == prefix.first() && text.starts_with(prefix) {
            return true;
        }
    }
    false
}

#[inline]
pub(super) fn integer(text: &[u8]) -> Option<(u64, &[u8])> {
    let mut value = 0u64;
    let mut rest = text;
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        value = value
            .checked_mul(10)?
            .checked_add(u64::from(digit - b'0'))?;
        rest = tail;
    }
    (rest.len() < text.len()).then_some((value, rest))
}

/// A number with a decimal point or comma, times `scale`. Scaling before dividing keeps `0.007` s
/// at exactly 7 ms.
pub(super) fn decimal(text: &[u8], scale: f64) -> Option<(f64, &[u8])> {
    let (whole, rest) = integer(text)?;
    if let [b'.' | b',', digits @ ..] = rest
        && let Some((fraction, rest)) = integer(digits)
    {
        let unit = 10u64.checked_pow(u32::try_from(digits.len() - rest.len()).ok()?)? as f64;
        return Some(((whole as f64 * unit + fraction as f64) * scale / unit, rest));
    }
    Some((whole as f64 * scale, rest))
}

/// Where the number that ends `text` begins.
pub(super) fn last_number_start(text: &[u8]) -> usize {
    let mut before = text;
    while let [rest @ .., b'0'..=b'9' | b'.' | b','] = before {
        before = rest;
    }
    before.len()
}

/// The number before `unit` at the very end of `text`, times `scale`.
pub(super) fn trailing(text: &[u8], unit: &str, scale: f64) -> Option<f64> {
    let text = text.strip_suffix(unit.as_bytes())?.trim_ascii_end();
    let number = &text[last_number_start(text)..];
    match decimal(number.strip_prefix(b",").unwrap_or(number), scale)? {
        (value, []) => Some(value),
        _ => None,
    }
}

/// No heap comes near this, and sums of such sizes cannot overflow. ZGC prints negative figures as
/// huge ones.
pub(super) const MAX_SIZE_BYTES: u64 = 1 << 48;

/// `64M` or `7168.0K`, in bytes.
fn size(text: &[u8]) -> Option<(u64, &[u8])> {
    let (bytes, rest) = match integer(text)? {
        (_, [b'.' | b',', ..]) => {
            let (value, rest) = decimal(text, 1.0)?;
            let (unit, rest) = rest.split_first()?;
            ((value * unit_bytes(unit)? as f64) as u64, rest)
        }
        (value, [unit, rest @ ..]) => (value.checked_mul(unit_bytes(unit)?)?, rest),
        _ => return None,
    };
    (bytes <= MAX_SIZE_BYTES).then_some((bytes, rest))
}

fn unit_bytes(unit: &u8) -> Option<u64> {
    match unit {
        b'B' => Some(1),
        b'K' => Some(1 << 10),
        b'M' => Some(1 << 20),
        b'G' => Some(1 << 30),
        b'T' => Some(1 << 40),
        _ => None,
    }
}

pub(super) fn size_after(text: &[u8], label: &str) -> Option<u64> {
    leading_size(after(text, label)?.trim_ascii_start())
}

pub(super) fn leading_size(text: &[u8]) -> Option<u64> {
    let (bytes, _) = size(text)?;
    Some(bytes)
}

pub(super) fn trailing_size(text: &[u8]) -> Option<u64> {
    let (_unit, number) = text.split_last()?;
    leading_size(&text[last_number_start(number)..])
}

/// The bytes in use in a space, before and after a collection.
#[derive(Debug, Clone, Copy)]
pub(super) struct Change {
    pub(super) before: u64,
    pub(super) after: u64,
    pub(super) capacity: Option<u64>,
}

/// The first `25M->23M(92M)`, `17K(19K)->2K(19K)` or `104M(10%)->88M(9%)` in `text`.
pub(super) fn change(text: &[u8]) -> Option<Change> {
    memchr::memchr_iter(b'>', text).find_map(|at| change_around(text, at))
}

/// `arrow_tip` is the offset of a `>`.
fn change_around(text: &[u8], arrow_tip: usize) -> Option<Change> {
    let mut left = text[..arrow_tip].strip_suffix(b"-")?;
    if left.ends_with(b")") {
        left = &left[..left.iter().rposition(|&byte| byte == b'(')?];
    }
    let before = trailing_size(left)?;
    let (after, rest) = size(&text[arrow_tip + 1..])?;
    let capacity = rest.strip_prefix(b"(").and_then(leading_size);
    Some(Change {
        before,
        after,
        capacity,
    })
}
