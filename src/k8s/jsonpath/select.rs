//! Follows a path through an object, within a bound on the work.
//!
//! Each `..`, union and filter can multiply the work of the steps before it, and all of a wait runs on one thread.
//! So a path may take only so many steps for each value that the object has.

use super::{JsonPath, Operand, Operator, Step};
use crate::text::number::Decimal;
use serde_json::Value;

const STEPS_PER_VALUE: usize = 16;
/// Enough for most paths, which so never need the object to be measured.
const FREE_STEPS: usize = 4096;
/// Long text costs more to compare, so it counts as a value for each this many bytes.
const BYTES_PER_VALUE: usize = 64;
const MAX_RESULTS: usize = 1 << 20;

/// Why it cannot be said what a path selects. That is not the same as selecting nothing, which would satisfy `failOn`.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Undecided {
    #[error("takes more than the limit of {STEPS_PER_VALUE} steps for each value in the object")]
    TooManySteps,
    #[error("has more than the limit of {MAX_RESULTS} results")]
    TooManyResults,
    #[error("filters or indexes a map, where a list is needed")]
    NotAList,
    #[error("has a filter that compares values of different types, or several at once")]
    Incomparable,
    #[error("has an index beyond the end of a list")]
    OutOfBounds,
}

type Selected<'a> = Result<Vec<&'a Value>, Undecided>;

impl JsonPath {
    pub fn select<'a>(&self, root: &'a Value) -> Selected<'a> {
        Walk::from(root).select(&self.steps, root)
    }

    /// A check waits for a list to grow. A value with a part missing is wrong, and kubectl refuses to print it.
    pub(super) fn select_to_print<'a>(&self, root: &'a Value) -> Selected<'a> {
        let mut walk = Walk::from(root);
        let found = walk.select(&self.steps, root)?;
        if walk.is_out_of_bounds { Err(Undecided::OutOfBounds) } else { Ok(found) }
    }
}

struct Walk<'a> {
    steps_left: usize,
    /// The object, until its size has been added to `steps_left`.
    unmeasured: Option<&'a Value>,
    misfit: Option<Undecided>,
    is_out_of_bounds: bool,
}

impl<'a> Walk<'a> {
    fn from(root: &'a Value) -> Self {
        Walk { steps_left: FREE_STEPS, unmeasured: Some(root), misfit: None, is_out_of_bounds: false }
    }

    fn select(&mut self, steps: &[Step], root: &'a Value) -> Selected<'a> {
        let found = self.follow(steps, root)?;
        // kubectl stops at any misfit. Here the items that do fit count, and it matters only if nothing else is found.
        match self.misfit {
            Some(misfit) if found.is_empty() => Err(misfit),
            _ => Ok(found),
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), Undecided> {
        if steps > self.steps_left {
            self.steps_left += self.unmeasured.take().map_or(0, size).saturating_mul(STEPS_PER_VALUE);
        }
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Undecided::TooManySteps)?;
        Ok(())
    }

    fn follow(&mut self, steps: &[Step], start: &'a Value) -> Selected<'a> {
        let mut current = vec![start];
        let mut is_named = false;
        for step in steps {
            // After a wildcard or `..`, values of every type are to be expected.
            let needs_list = matches!(step, Step::Index(_) | Step::Slice { .. } | Step::Filter { .. });
            if is_named && needs_list && !current.is_empty() && current.iter().all(|value| value.is_object()) {
                self.misfit = Some(Undecided::NotAList);
            }
            is_named = matches!(step, Step::Field(_) | Step::Key { .. });
            let mut next = Vec::new();
            if let Step::Union(choices) = step {
                self.spend(choices.len() * current.len())?;
                let is_beyond =
                    |choice: &Step, value| matches!(choice, Step::Index(at) if item_at(value, *at).is_none());
                let (beyond, within): (Vec<&Value>, _) =
                    current.into_iter().partition(|value| choices.iter().any(|choice| is_beyond(choice, value)));
                self.is_out_of_bounds |= beyond.iter().any(|value| value.is_array());
                current = within;
            }
            // As in kubectl, all the results of a union's first choice come before those of its second.
            for choice in if let Step::Union(choices) = step { choices } else { std::slice::from_ref(step) } {
                current.iter().try_for_each(|value| self.apply(choice, value, &mut next))?;
            }
            current = next;
            if current.is_empty() {
                break;
            }
        }
        Ok(current)
    }

    fn apply(&mut self, step: &Step, value: &'a Value, found: &mut Vec<&'a Value>) -> Result<(), Undecided> {
        self.spend(1)?;
        let items: &[Value] = value.as_array().map_or(&[], Vec::as_slice);
        let from_either_end = |index: i64| position(items, index);
        match step {
            Step::Field(name) => self.keep(value.get(name), found),
            Step::Key { name, otherwise } => match value.get(name) {
                Some(entry) => self.keep([entry], found),
                None => self.follow(otherwise, value).and_then(|nested| self.keep(nested, found)),
            },
            Step::Index(index) => {
                self.is_out_of_bounds |= value.is_array() && item_at(value, *index).is_none();
                self.keep(item_at(value, *index), found)
            }
            Step::Slice { start, end, stride } => {
                // As in kubectl, a bound outside the list selects nothing: `[0:3]` must not pass on two items.
                let bounds = start.map_or(Some(0), from_either_end).zip(end.map_or(Some(items.len()), from_either_end));
                let slice = bounds.and_then(|(start, end)| items.get(start..end));
                self.is_out_of_bounds |= value.is_array() && slice.is_none();
                self.keep(slice.unwrap_or_default().iter().step_by(*stride), found)
            }
            Step::Children => self.keep(children(value), found),
            Step::Descendants => {
                self.keep([value], found)?;
                children(value).try_for_each(|child| self.apply(step, child, found))
            }
            // `follow` takes a union apart.
            Step::Union(_) => Ok(()),
            Step::Filter { left, test } => items.iter().try_for_each(|item| {
                let was_out_of_bounds = self.is_out_of_bounds;
                let passes = self.passes(item, left, test.as_ref())?;
                self.is_out_of_bounds = was_out_of_bounds;
                self.keep(passes.then_some(item), found)
            }),
        }
    }

    fn keep(
        &mut self,
        values: impl IntoIterator<Item = &'a Value>,
        found: &mut Vec<&'a Value>,
    ) -> Result<(), Undecided> {
        for value in values {
            self.spend(weight(value))?;
            if found.len() == MAX_RESULTS {
                return Err(Undecided::TooManyResults);
            }
            found.push(value);
        }
        Ok(())
    }

    fn passes(
        &mut self,
        item: &'a Value,
        left: &[Step],
        test: Option<&(Operator, Operand)>,
    ) -> Result<bool, Undecided> {
        self.spend(weight(item))?;
        let left = self.follow(left, item)?;
        let Some((operator, right)) = test else { return Ok(!left.is_empty()) };
        let right = match right {
            Operand::Literal(value) => vec![value],
            Operand::Path(steps) => self.follow(steps, item)?,
        };
        let order = match (&left[..], &right[..]) {
            ([] | [Value::Null], _) | (_, [] | [Value::Null]) => return Ok(false),
            ([Value::String(left)], [Value::String(right)]) => left.cmp(right),
            ([Value::Bool(left)], [Value::Bool(right)]) => left.cmp(right),
            ([left @ Value::Number(_)], [right @ Value::Number(_)]) => Decimal::of(left).cmp(&Decimal::of(right)),
            // The port "http" is plainly not 80. But whoever compares "True" with true has made a slip.
            ([left], [right]) if *operator == Operator::Equal && !spells(left, right) && !spells(right, left) => {
                return Ok(false);
            }
            _ => {
                self.misfit = Some(Undecided::Incomparable);
                return Ok(false);
            }
        };
        Ok(operator.accepts(order))
    }
}

/// A negative index counts from the end.
fn position(items: &[Value], index: i64) -> Option<usize> {
    usize::try_from(index).ok().or_else(|| items.len().checked_sub(usize::try_from(index.unsigned_abs()).ok()?))
}

fn item_at(list: &Value, index: i64) -> Option<&Value> {
    list.get(position(list.as_array()?, index)?)
}

fn spells(text: &Value, scalar: &Value) -> bool {
    (scalar.is_number() || scalar.is_boolean())
        && text.as_str().is_some_and(|text| text.eq_ignore_ascii_case(&scalar.to_string()))
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|entries| entries.values()))
}

fn weight(value: &Value) -> usize {
    1 + value.as_str().map_or(0, str::len) / BYTES_PER_VALUE
}

fn size(value: &Value) -> usize {
    weight(value) + children(value).map(size).sum::<usize>()
}
