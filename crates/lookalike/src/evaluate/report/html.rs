//! Text, tables and files inside a page.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::evaluate::Sheet;

/// Text that stays text, in an element or in a quoted attribute.
pub(super) fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(text).into()
}

pub(super) fn data_url(kind: &str, bytes: &[u8]) -> String {
    format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes))
}

/// A sheet under its title.
pub(super) fn table(sheet: &Sheet) -> String {
    let class = |column| if sheet.is_text(column) { " class=\"text\"" } else { "" };
    let mut html = format!("<h2>{}</h2><div class=\"scroll\"><table><tr>", escaped(&sheet.title));
    for (column, heading) in sheet.header.iter().enumerate() {
        html += &format!("<th{}>{}", class(column), escaped(heading));
    }
    for row in &sheet.rows {
        html += "\n<tr>";
        for (column, cell) in row.iter().enumerate() {
            let (figure, reach) = cell.shown();
            html += &format!("<td{}>{}<small>{reach}</small>", class(column), escaped(&figure));
        }
    }
    html + "</table></div>\n"
}
