//! Trace events for people and for programs.

use ramus::Mail;
use ramus_runtime::schema::{PartId, Schema};
use ramus_runtime::trace::{Change, Letter, Line, Occurrence, Party, Reason, Record, Worths};
use ramus_runtime::value::Value;
use serde_json::{Value as Json, json};

/// The records that people want to read. The path of a task says which branches were entered, closed and
/// bypassed, and an abort says which request it serves.
pub fn worth_reading<'a>(records: &[&'a Record]) -> impl Iterator<Item = &'a Record> {
    let next = records.iter().skip(1).map(Some).chain([None]);
    records.iter().zip(next).filter_map(|(&record, next)| match record.what {
        Occurrence::Begin { restarted: false, .. }
        | Occurrence::Enter(_)
        | Occurrence::Close(..)
        | Occurrence::Bypass(_) => None,
        Occurrence::Request(_) if next.is_some_and(|next| matches!(next.what, Occurrence::Abort(..))) => None,
        _ => Some(record),
    })
}

pub fn value_json(value: &Value) -> Json {
    // Through its shortest text, so that 0.1 is not written as 0.10000000149.
    let float = |x: f32| if x.is_finite() { json!(x.to_string().parse::<f64>().ok()) } else { json!(x.to_string()) };
    match value {
        Value::None => Json::Null,
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::Float(value) => float(*value),
        Value::Duration(nanos) => json!(*nanos as f64 / 1e9),
        Value::Vec3(v) => json!([v.x, v.y, v.z].map(float)),
        Value::Entity(entity) => json!(entity.0),
        Value::List(elements) => elements.iter().map(value_json).collect(),
        Value::Struct(value) => value.fields().map(|(name, field)| (name, value_json(field))).collect(),
        other => json!(other.to_string()),
    }
}

fn part_json(schema: &Schema, id: PartId) -> Json {
    let part = schema.part(id);
    json!({ "index": part.index, "name": part.name, "label": part.label, "file": part.file, "line": part.line })
}

fn change_json(schema: &Schema, change: &Change) -> Json {
    let mut details = json!({
        "key": schema.keys[change.key as usize].name,
        "value": value_json(&change.value),
        "writer": change.writer.map(|part| part_json(schema, part)),
        "writer_entity": change.other.map(|entity| entity.0),
    });
    if let Some(title) = &change.stranger {
        details["stranger"] = json!(title);
    }
    details
}

fn worths_json(schema: &Schema, worths: &Worths) -> Json {
    let each = |&(child, worth): &(PartId, f32)| json!({ "index": schema.part(child).index, "value": value_json(&Value::Float(worth)) });
    worths.iter().map(each).collect()
}

fn letter_json(schema: &Schema, letter: &Letter, (end, party): (&str, Party)) -> Json {
    let args = letter.args.as_ref().map_or(json!({}), value_json);
    let mut details = json!({ "message": schema.messages[letter.message as usize], "args": args });
    details[end] = match party {
        Party::Game => return details,
        Party::Itself => json!("self"),
        Party::Squad => json!("squad"),
        Party::Entity(entity) => json!(entity.0),
    };
    details
}

/// `who` is the agent's number, with its tree if that is to be named.
fn head(tick: u64, line: &Line, (agent, tree): (u64, Option<&str>)) -> Json {
    let mut head = json!({ "tick": tick, "time": line.time as f64 / 1e9, "agent": agent, "event": line.verb });
    if let Some(tree) = tree {
        head["tree"] = json!(tree);
    }
    head
}

/// The fields of all the objects, and the reason.
fn join<const N: usize>(objects: [Option<Json>; N], line: &Line) -> Json {
    let reason = (!line.reason.is_empty()).then(|| json!({ "reason": line.reason }));
    let objects = objects.into_iter().chain([reason]).flatten();
    objects.filter_map(|object| if let Json::Object(fields) = object { Some(fields) } else { None }).flatten().collect()
}

pub fn mail_json(mail: Mail, tick: u64, line: &Line, who: (u64, Option<&str>)) -> Json {
    let args: Json = mail.args().map(|(name, value)| (name, value_json(&value))).collect();
    let details = json!({ "message": mail.name(), "args": args, "to": mail.to().0 });
    join([Some(head(tick, line, who)), Some(details)], line)
}

pub fn json(schema: &Schema, record: &Record, who: (u64, Option<&str>)) -> Json {
    let line = record.describe(schema);
    let node = record.what.part(schema).map(|part| part_json(schema, part));
    let details = match &record.what {
        Occurrence::Finish { outcome, .. } | Occurrence::Close(_, Some(outcome)) | Occurrence::PassEnd(outcome) => {
            json!({ "result": outcome })
        }
        Occurrence::Abort(_, Reason::Request(request))
        | Occurrence::Request(request)
        | Occurrence::Fruitless(request) => {
            let changes: Json = request.changes.iter().map(|change| change_json(schema, change)).collect();
            let mut details = json!({ "observer": part_json(schema, request.observer), "changes": changes });
            if !request.worths.is_empty() {
                details["scores"] = worths_json(schema, &request.worths);
            }
            details
        }
        Occurrence::Choice { chosen, worths, .. } => {
            json!({ "chosen": chosen.map(|child| part_json(schema, child)), "scores": worths_json(schema, worths) })
        }
        Occurrence::Start(_, args) if !args.is_empty() => {
            json!({ "args": args.iter().map(|(name, value)| (&**name, value_json(value))).collect::<Json>() })
        }
        Occurrence::Held { observer, .. } => json!({ "observer": part_json(schema, *observer) }),
        Occurrence::Begin { restarted: true, .. } | Occurrence::Stop { restarts: true } => json!({ "restart": true }),
        Occurrence::Block(decorator) => {
            json!({ "decorator": part_json(schema, *decorator), "condition": schema.part(*decorator).subject })
        }
        Occurrence::Service(_, hook) => json!({ "hook": format!("{hook:?}").to_lowercase() }),
        Occurrence::Write(change) => change_json(schema, change),
        Occurrence::Full(push) => json!({ "list": line.subject, "capacity": schema.pushes[*push as usize].capacity }),
        Occurrence::Message { letter, from, taken } => {
            let mut details = letter_json(schema, letter, ("from", *from));
            details["taken"] = json!(taken);
            details
        }
        Occurrence::Sent(letter, to) => letter_json(schema, letter, ("to", *to)),
        Occurrence::Lost(letter, to, _) => letter_json(schema, letter, ("to", Party::Entity(*to))),
        Occurrence::Log(text) => json!({ "text": text }),
        _ => json!({}),
    };
    join([Some(head(record.tick, &line, who)), node, Some(details)], &line)
}
