//! Names for places, in the IR's text.

use ramus_runtime::abi::{header, input};
use ramus_runtime::ir::{Place, Space};
use ramus_runtime::schema::FieldKind;

use crate::plan::Plan;

impl Plan<'_> {
    pub(super) fn notes(&self) -> Vec<(Place, String)> {
        let layout = &self.layout;
        let fixed = [
            (header::ENTITY, "self"),
            (layout.lanes[0].run(), "runs"),
            (header::BUSY, "busy"),
            (header::LIFE, "life"),
            (input::NOW, "now"),
            (input::DT, "dt"),
        ];
        let sets = [(&layout.watching, "watching"), (&layout.changed, "changed"), (&layout.held, "held")];
        let sets = sets.into_iter().flat_map(|(words, name)| words.iter().map(move |&word| (word, name)));
        let alarm = layout.alarm.filter(|&alarm| layout.services.iter().all(|service| service.deadline != alarm));
        let mut notes: Vec<_> = fixed
            .into_iter()
            .chain(sets)
            .chain(alarm.zip(Some("alarm")))
            .map(|(place, name)| (place, name.to_owned()))
            .collect();
        for key in layout.keys.iter().filter(|key| !key.ty.is_aggregate()) {
            let name = format!("key {}", key.name);
            notes.extend(
                key.ty
                    .scalars(key.offset)
                    .map(|(offset, width)| (Place::new(key.space(), offset, width), name.clone())),
            );
        }
        for field in &layout.fields {
            if let FieldKind::Number(width) = field.kind {
                let owner = field
                    .part
                    .filter(|_| field.scope.is_none())
                    .map(|part| format!(" of {}", self.index(part)))
                    .unwrap_or_default();
                notes.push((
                    Place::new(Space::State, field.offset, width),
                    format!("{}{owner}", field.name.escape_debug()),
                ));
            }
        }
        notes
    }
}
