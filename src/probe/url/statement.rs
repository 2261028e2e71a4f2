//! Which statements `query=` takes. The server's read-only transaction stops the rest of what could write.

use crate::model::probe::Template;
use anyhow::{Result, ensure};

pub fn check(statement: &str) -> Result<()> {
    let has_reference = Template::parse(statement).is_ok_and(|template| !template.references.is_empty());
    ensure!(!has_reference, "query= takes no ${{reference}}, since its value would become SQL");
    let statement = statement.to_lowercase();
    let first = statement.trim_start_matches(['(', ' ']).split(|c: char| !c.is_ascii_alphabetic()).next();
    // A read-only transaction lets COPY, SET GLOBAL and the like through.
    ensure!(
        matches!(first, Some("select" | "with" | "show" | "values" | "table")),
        "query= only reads, so it begins with SELECT, WITH, SHOW, VALUES or TABLE"
    );
    let writes_a_file = ["outfile", "dumpfile"].iter().any(|word| statement.contains(word));
    ensure!(!(writes_a_file && statement.contains("into")), "query= only reads, so it has no INTO OUTFILE or DUMPFILE");
    Ok(())
}
