//! Between the compiler's byte offsets and the protocol's lines and UTF-16 columns. Each way is a binary search,
//! however long the line is.

use gen_lsp_types::Position;

pub struct Lines {
    starts: Vec<u32>,
    /// The end of each character that is not ASCII, in bytes and in UTF-16 units from the start of the text.
    wide: Vec<(u32, u32)>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let (mut lines, mut units) = (Self { starts: vec![0], wide: vec![(0, 0)] }, 0);
        for (at, c) in text.char_indices() {
            let end = at + c.len_utf8();
            units += c.len_utf16() as u32;
            // The protocol also ends a line at a carriage return that stands alone.
            if c == '\n' || c == '\r' && !text[end..].starts_with('\n') {
                lines.starts.push(end as u32);
            } else if !c.is_ascii() {
                lines.wide.push((end as u32, units));
            }
        }
        lines
    }

    fn units_before(&self, offset: u32) -> u32 {
        let (bytes, units) = self.wide[self.wide.partition_point(|&(bytes, _)| bytes <= offset) - 1];
        units + (offset - bytes)
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, self.units_before(offset) - self.units_before(self.starts[line]))
    }

    /// A position past the end of its line or of the text means that end.
    pub fn offset(&self, text: &str, Position { line, character }: Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return text.len() };
        let next = self.starts.get(line as usize + 1).map_or(text.len(), |&next| next as usize);
        let end = start as usize + text[start as usize..next].trim_end_matches(['\r', '\n']).len();
        let wanted = self.units_before(start).saturating_add(character);
        let (bytes, units) = self.wide[self.wide.partition_point(|&(_, units)| units <= wanted) - 1];
        text.floor_char_boundary(end.min(bytes.saturating_add(wanted - units) as usize))
    }
}
