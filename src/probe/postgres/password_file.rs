//! libpq's password file: lines of `host:port:database:user:password`, where `*` is anything.

pub fn find(file: &str, wanted: [&str; 4]) -> Option<String> {
    for line in file.lines().filter(|line| !line.starts_with('#')) {
        if let [keys @ .., password] = &fields(line)[..]
            && keys.len() == wanted.len()
            && keys.iter().zip(wanted).all(|(key, wanted)| key == "*" || key == wanted)
        {
            return Some(password.clone());
        }
    }
    None
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut chars) = (Vec::new(), String::new(), line.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => field.extend(chars.next()),
            ':' => fields.push(std::mem::take(&mut field)),
            c => field.push(c),
        }
    }
    fields.push(field);
    fields.truncate(5);
    fields
}
