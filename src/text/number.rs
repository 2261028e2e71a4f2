//! Numbers as text spells them, compared exactly. A float would take 2^53 + 1 for 2^53.

use serde_json::Value;
use std::cmp::Ordering;

/// `sign` × 0.`digits` × 10^`exponent`, with no zero at either end of `digits`, so each number has one form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decimal {
    sign: i8,
    exponent: i64,
    digits: String,
}

impl Decimal {
    /// Reads `3`, `-0.5`, `007` or `1e6`, but no unit, `0x10`, `inf` or `NaN`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = digits.trim_start_matches('0');
        let exponent = i64::from(exponent.parse::<i32>().ok()?) + significant.len() as i64 - fraction.len() as i64;
        let (sign, exponent) = match significant {
            "" => (0, 0),
            _ => (if text.starts_with('-') { -1 } else { 1 }, exponent),
        };
        Some(Decimal { sign, exponent, digits: significant.trim_end_matches('0').to_owned() })
    }

    /// A JSON number, or text that spells one.
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => Decimal::parse(&number.to_string()),
            Value::String(text) => Decimal::parse(text),
            _ => None,
        }
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let magnitude = (self.exponent, &self.digits).cmp(&(other.exponent, &other.digits));
        self.sign.cmp(&other.sign).then(if self.sign < 0 { magnitude.reverse() } else { magnitude })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal;

    #[test]
    fn numbers_are_ordered_by_value_however_they_are_spelt() {
        let rising: [&[&str]; 9] = [
            &["-1e3", "-1000"],
            &["-0.5", "-.50"],
            &["0", "-0", "0.0", "0e9"],
            &["0.05", "5e-2"],
            &["7", "007", "+7.0", " 7\n"],
            &["10", "1E1"],
            &["9007199254740992"],
            &["9007199254740993"],
            &["123456789012345678901234567890123456789012345"],
        ];
        let ranked = || rising.iter().enumerate().flat_map(|(rank, texts)| texts.iter().map(move |text| (rank, text)));
        for ((rank, text), (other_rank, other)) in ranked().flat_map(|one| ranked().map(move |other| (one, other))) {
            let order = Decimal::parse(text).unwrap().cmp(&Decimal::parse(other).unwrap());
            assert_eq!(order, rank.cmp(&other_rank), "{text} and {other}");
        }
    }

    #[test]
    fn other_text_is_no_number() {
        for text in ["", "-", ".", "e5", "1e", "1.2.3", "1Gi", "0x10", "inf", "NaN", "1_000", "1,5", "--1", "٣"] {
            assert_eq!(Decimal::parse(text), None, "{text}");
        }
    }
}
