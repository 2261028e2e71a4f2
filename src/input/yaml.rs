//! YAML, by libyaml, which kubectl's and Helm's parser descends from too.

use super::value::{Builder, Skip, Source};
use anyhow::{Result, anyhow, ensure};
use serde_json::Value;
use serde_yaml::Deserializer;

// The parser holds all of a document, at up to 300 bytes for each mark, before the budget can refuse any of it. And it is
// slow within open brackets. So both are counted first, in text too, since only the parser knows what is text.
const MARKS: &[u8] = b"[{,:-?";
const MAX_MARKS_IN_OURS: usize = 100_000;
const MAX_MARKS_IN_OBJECTS: usize = 4_000_000;
const MAX_OPEN_BRACKETS: usize = 10_000;

/// The documents of a file of ours. Each scalar but null is the text that was typed, so `1.10` stays "1.10".
pub fn as_typed(text: &str) -> Result<Vec<Value>> {
    refuse_runaway(text, MAX_MARKS_IN_OURS)?;
    let builder = || Builder::new(Source::Ours, &|_, _, _| false, text.len());
    let mut first = builder();
    let documents = build(text, 0, &mut first, usize::MAX)?;
    if first.not_text.is_empty() {
        return Ok(documents);
    }
    // The parser gives a scalar's text only if it is asked for text, which it takes a first reading to know.
    drop(documents);
    let mut second = builder();
    second.not_text = first.not_text;
    build(text, 0, &mut second, usize::MAX)
}

/// The documents as kubectl reads them. Errors count the `lines_before` the text.
pub fn objects(text: &str, lines_before: usize, skip: Skip) -> Result<Vec<Value>> {
    refuse_runaway(text, MAX_MARKS_IN_OBJECTS)?;
    build(text, lines_before, &mut Builder::new(Source::Objects, skip, text.len()), usize::MAX)
}

/// Only the first document, as of a kubeconfig.
pub fn first_object(text: &str) -> Result<Value> {
    refuse_runaway(text, MAX_MARKS_IN_OBJECTS)?;
    Ok(build(text, 0, &mut Builder::new(Source::Objects, &|_, _, _| false, 0), 1)?.pop().unwrap_or_default())
}

fn refuse_runaway(text: &str, max_marks: usize) -> Result<()> {
    let (mut marks, mut open): (usize, usize) = (0, 0);
    for byte in text.bytes() {
        marks += usize::from(MARKS.contains(&byte));
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        ensure!(open <= MAX_OPEN_BRACKETS, "it has more open brackets than the limit of {MAX_OPEN_BRACKETS}");
    }
    ensure!(marks <= max_marks, "it has more brackets, commas, colons and dashes than the limit of {max_marks}");
    Ok(())
}

fn build(text: &str, lines_before: usize, builder: &mut Builder, most: usize) -> Result<Vec<Value>> {
    let read: Result<_, _> = Deserializer::from_str(text).take(most).map(|it| builder.build(it)).collect();
    read.map_err(|error| {
        let words = error.to_string();
        let cause = match builder.refusal.as_deref() {
            Some(refusal) => refusal,
            // These two quote the value. The rest are libyaml's own, and quote nothing.
            None if words.contains("invalid value") => "a value does not suit its tag",
            None if words.contains("invalid type") => "a key is not text",
            None => words.split(" at line ").next().unwrap_or_default(),
        };
        match error.location() {
            Some(at) => anyhow!("{cause} at line {} column {}", lines_before + at.line(), at.column()),
            None => anyhow!("{cause}"),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn our_scalars_stay_as_typed() {
        let read = as_typed("{a: &n 1.10, b: [007, 0x1F, True, .inf, 1e3, *n], 1.50: no, d: ~}\n--- 2.0").unwrap();
        let list = ["007", "0x1F", "True", ".inf", "1e3", "1.10"];
        assert_eq!(read, [json!({"a": "1.10", "b": list, "1.50": "no", "d": null}), json!("2.0")]);
    }

    #[test]
    fn an_object_has_numbers_and_booleans() {
        let read = first_object("[-1, 1.5, True, '1', !!str 1, !odd x, no]").unwrap();
        assert_eq!(read, json!([-1, 1.5, true, "1", "1", "x", "no"]));
    }

    #[test]
    fn merge_keys_fill_in_what_is_not_given() {
        let read = as_typed("- &base {kind: job, name: a}\n- {name: 2.0, <<: *base}").unwrap();
        assert_eq!(read[0][1], json!({"kind": "job", "name": "2.0"}));
    }

    #[test]
    fn only_an_object_may_repeat_a_key() {
        assert_eq!(first_object("{a: [1], a: b}").unwrap(), json!({"a": "b"}));
        assert!(as_typed("{a: [1], a: b}").unwrap_err().to_string().contains("given twice"));
    }

    #[test]
    fn an_error_quotes_nothing() {
        for text in ["hunter2: !!int hunter2", "hunter2: {[hunter2]: a}", "hunter2: \"\\hunter2\"", "a: *hunter2"] {
            let error = first_object(text).unwrap_err().to_string();
            assert!(error.contains("line 1") && !error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn runaway_input_is_refused() {
        let chained: String = (1..200).map(|n| format!("- &a{n} [*a{}]\n", n - 1)).collect();
        for (text, limit) in [
            (format!("- &a {}\n- [{}]", "x".repeat(400_000), "*a,".repeat(90_000)), "48 MiB"),
            ("[".repeat(500_000), "open brackets"),
            ("[\"\n]\",".repeat(100_000), "commas"),
            ("- ".repeat(300), "nesting"),
            (format!("- &a0 x\n{chained}"), "nesting"),
        ] {
            assert!(as_typed(&text).unwrap_err().to_string().contains(limit), "{limit}");
        }
    }

    #[test]
    fn brackets_in_a_script_are_no_nesting() {
        let colours = "echo \\033[0m\n".repeat(2000);
        let text = format!("script: |\n  {}", colours.replace('\n', "\n  "));
        assert_eq!(first_object(&text).unwrap(), json!({"script": colours}));
    }
}
