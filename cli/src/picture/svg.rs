//! A tree as SVG. It has no style sheet and no background, so it fits into any page, light or dark.
//!
//! A card is a `g.card` and the line down to a node a `path.edge`, each with the part's position as `data-part`.

use ramus_runtime::schema::Part;
use textwrap::core::display_width;

use super::cards::{Card, EDGE_COLOUR, Stack, Style, escape, stacks};
use super::layout;

const FONTS: &str = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const LINE: i64 = 16;
const PADDING: i64 = 8;
const CARD_GAP: i64 = 2;
const ROW_GAP: i64 = 36;
const MARGIN: i64 = 12;

/// Draws the tree with this name. `parts` is in order of execution index.
pub fn svg(tree: &str, parts: &[Part]) -> String {
    let stacks = stacks(tree, parts);
    let widths: Vec<i64> = stacks.iter().map(|stack| stack.cards.iter().map(width).max().unwrap_or(0)).collect();
    let centres = layout::centres(&stacks, &widths);
    let (rows, tops) = rows(&stacks);

    let (mut edges, mut cards) = (String::new(), String::new());
    for (id, stack) in stacks.iter().enumerate() {
        let (x, mut y, next_row) = (MARGIN + centres[id], tops[rows[id]], tops[rows[id] + 1]);
        for card in &stack.cards {
            cards += &draw(card, x - widths[id] / 2, y, widths[id]);
            y += height(card) + CARD_GAP;
        }
        for &child in &stack.children {
            edges += &format!(
                "<path class=\"edge\"{}{} d=\"M{x} {}V{}H{}V{next_row}\"/>\n",
                data(stacks[child].node),
                if stacks[child].is_cleanup { " stroke-dasharray=\"5 4\"" } else { "" },
                y - CARD_GAP,
                next_row - ROW_GAP / 2,
                MARGIN + centres[child]
            );
        }
    }
    let right = centres.iter().zip(&widths).map(|(centre, width)| centre + width / 2).max().unwrap_or(0);
    let (width, height) = (right + 2 * MARGIN, tops[tops.len() - 1] - ROW_GAP + MARGIN);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"{FONTS}\" font-size=\"12\">\n\
         <title>{}</title>\n\
         <g fill=\"none\" stroke=\"{EDGE_COLOUR}\" stroke-width=\"1.5\" stroke-linejoin=\"round\">\n{edges}</g>\n\
         <g fill=\"#fff\">\n{cards}</g>\n\
         </svg>\n",
        escape(&stacks[0].cards[0].tooltip)
    )
}

/// The row of each stack, and the top of each row and of one more.
fn rows(stacks: &[Stack]) -> (Vec<usize>, Vec<i64>) {
    let (mut rows, mut heights) = (vec![0; stacks.len()], Vec::new());
    for (id, stack) in stacks.iter().enumerate() {
        let row = rows[id];
        stack.children.iter().for_each(|&child| rows[child] = row + 1);
        heights.resize(heights.len().max(row + 1), 0);
        heights[row] = stack.cards.iter().map(|card| height(card) + CARD_GAP).sum::<i64>().max(heights[row]);
    }
    let mut tops = vec![MARGIN];
    heights.iter().for_each(|height| tops.push(tops[tops.len() - 1] + height - CARD_GAP + ROW_GAP));
    (rows, tops)
}

/// The common monospace fonts advance by just over 0.6 of their size.
fn text_width(text: &str, size: i64) -> i64 {
    (display_width(text) as i64 * size * 61 + 99) / 100
}

fn badge_width(card: &Card) -> i64 {
    if card.index.is_empty() { 0 } else { text_width(&card.index, 10) + 9 }
}

/// Even, so that the card has a centre. The index shares the first line.
fn width(card: &Card) -> i64 {
    let extras = std::iter::once(badge_width(card) + 2).chain(std::iter::repeat(0));
    let widest = card.lines.iter().zip(extras).map(|((_, line), extra)| text_width(line, 12) + extra).max();
    (widest.unwrap_or(0) + 2 * PADDING + 1) / 2 * 2
}

fn height(card: &Card) -> i64 {
    card.lines.len() as i64 * LINE + 10
}

fn data(part: Option<usize>) -> String {
    part.map(|part| format!(" data-part=\"{part}\"")).unwrap_or_default()
}

fn draw(card: &Card, x: i64, y: i64, width: i64) -> String {
    let mut text = format!(
        "<g class=\"card\"{} transform=\"translate({x} {y})\"><title>{}</title>\
         <rect width=\"{width}\" height=\"{}\" rx=\"5\" fill=\"{}\"/>",
        data(card.part),
        escape(&card.tooltip),
        height(card),
        card.colour
    );
    for (number, (style, line)) in (1..).zip(&card.lines) {
        let style = match style {
            Style::Name => " font-weight=\"bold\"",
            Style::Label => " fill=\"#ffeeb0\"",
            Style::Arguments => "",
        };
        text += &format!("<text x=\"{PADDING}\" y=\"{}\"{style}>{}</text>", number * LINE + 1, escape(line));
    }
    if let badge @ 1.. = badge_width(card) {
        text += &format!(
            "<rect x=\"{}\" y=\"4\" width=\"{badge}\" height=\"15\" rx=\"7.5\" fill=\"#000\" fill-opacity=\".35\"/>\
             <text x=\"{}\" y=\"15\" font-size=\"10\" text-anchor=\"middle\">{}</text>",
            width - 4 - badge,
            (2 * width - 8 - badge) as f64 / 2.0,
            escape(&card.index)
        );
    }
    text + "</g>\n"
}
