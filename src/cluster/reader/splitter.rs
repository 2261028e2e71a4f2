//! Cuts a stream of JSON into its objects as it arrives, so that no list is ever held whole.

/// etcd stores about 1.5 MiB an object at most; as JSON it can be a few times that.
const MAX_OBJECT_BYTES: usize = 16 << 20;

#[derive(Debug, PartialEq)]
pub struct TooLarge;

#[derive(Default)]
pub struct Splitter {
    /// How many brackets surround an item: 0 in a watch, 2 in a list.
    item_depth: usize,
    depth: usize,
    in_array: bool,
    in_string: bool,
    escaped: bool,
    item: Vec<u8>,
    in_item: bool,
    /// Everything but the items.
    envelope: Vec<u8>,
}

impl Splitter {
    /// For objects that follow one another.
    pub fn of_stream() -> Self {
        Splitter { in_array: true, ..Splitter::default() }
    }

    /// For the objects in the arrays of one outer object.
    pub fn of_list() -> Self {
        Splitter { item_depth: 2, ..Splitter::default() }
    }

    /// Consumes `input` up to the end of the next item, and returns that item if it ended.
    pub fn next_item(&mut self, input: &mut &[u8]) -> Result<Option<Vec<u8>>, TooLarge> {
        while !input.is_empty() {
            if !self.in_item {
                self.take_envelope_byte(input);
            } else if self.take_item_bytes(input) {
                self.in_item = false;
                return Ok(Some(std::mem::take(&mut self.item)));
            }
            if self.item.len().max(self.envelope.len()) > MAX_OBJECT_BYTES {
                return Err(TooLarge);
            }
        }
        Ok(None)
    }

    /// What surrounded the items, or `None` if the input stopped within one.
    pub fn envelope(&self) -> Option<&[u8]> {
        (!self.in_item).then_some(&self.envelope)
    }

    fn take_envelope_byte(&mut self, input: &mut &[u8]) {
        let byte = input[0];
        let among_items = self.in_array && self.depth == self.item_depth && !self.in_string;
        if among_items && byte == b'{' {
            self.in_item = true;
            return;
        }
        *input = &input[1..];
        if among_items && (byte == b',' || byte.is_ascii_whitespace()) {
            return;
        }
        self.envelope.push(byte);
        if !self.in_string && self.depth + 1 == self.item_depth {
            self.in_array = byte == b'[';
        }
        self.step(byte);
    }

    /// Returns whether the item ended.
    fn take_item_bytes(&mut self, input: &mut &[u8]) -> bool {
        let (mut taken, mut has_ended) = (0, false);
        while taken < input.len() && !has_ended {
            if self.in_string && !self.escaped {
                taken += memchr::memchr2(b'"', b'\\', &input[taken..]).unwrap_or(input.len() - taken - 1);
            }
            self.step(input[taken]);
            taken += 1;
            has_ended = self.depth == self.item_depth;
        }
        self.item.extend_from_slice(&input[..taken]);
        *input = &input[taken..];
        has_ended
    }

    #[inline(always)]
    fn step(&mut self, byte: u8) {
        match byte {
            _ if self.escaped => self.escaped = false,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.escaped = byte == b'\\',
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(mut splitter: Splitter, text: &str, chunk: usize) -> (Vec<String>, Option<String>) {
        let mut items = Vec::new();
        for mut input in text.as_bytes().chunks(chunk) {
            while let Some(item) = splitter.next_item(&mut input).unwrap() {
                items.push(String::from_utf8(item).unwrap());
            }
        }
        (items, splitter.envelope().map(|envelope| String::from_utf8_lossy(envelope).into_owned()))
    }

    #[test]
    fn a_list_splits_alike_wherever_it_is_cut() {
        let items = [r#"{"a":"}\"]\\","b":[{},{"é":1}]}"#, "{}"];
        let text = format!(
            r#"{{"metadata":{{"x":{{"continue":"[{{"}}}},"items":[{}, {}],"kind":"List"}}"#,
            items[0], items[1]
        );
        let envelope = r#"{"metadata":{"x":{"continue":"[{"}},"items":[],"kind":"List"}"#;
        for chunk in 1..=text.len() {
            assert_eq!(
                split(Splitter::of_list(), &text, chunk),
                (items.map(String::from).to_vec(), Some(envelope.into()))
            );
        }
    }

    #[test]
    fn a_stream_shows_when_it_was_cut_or_holds_something_else() {
        assert_eq!(
            split(Splitter::of_stream(), "{\"a\":1}\n{}\n", 3),
            (vec!["{\"a\":1}".into(), "{}".into()], Some("".into()))
        );
        assert_eq!(split(Splitter::of_stream(), "{}\n{\"a\":", 3).1, None);
        assert_eq!(split(Splitter::of_stream(), "<html>", 3).1.unwrap(), "<html>");
    }

    #[test]
    fn an_endless_object_is_refused() {
        let text = format!("{{\"a\":\"{}", "x".repeat(MAX_OBJECT_BYTES));
        assert_eq!(Splitter::of_stream().next_item(&mut text.as_bytes()), Err(TooLarge));
    }
}
