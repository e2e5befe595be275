//! Reads legacy form fields, whose state is in the field's properties and not in the paragraph's text.

use roxmltree::Node;

use crate::{emphasis::format_checkbox, office::xml::NodeExt};

/// `field_data` is an `ffData` element. Returns `None` for a text input, whose value is the result of its field.
pub fn format_form_field<'a>(field_data: Node<'a, 'a>) -> Option<&'a str> {
    if let Some(checkbox) = field_data.find_child("checkBox") {
        let state_name = if checkbox.find_child("checked").is_some() { "checked" } else { "default" };
        return Some(format_checkbox(checkbox.is_toggle_on(&[state_name])));
    }
    let list = field_data.find_child("ddList")?;
    let index = list.get_property(&["result"]).or(list.get_property(&["default"])).unwrap_or("0");
    list.find_children("listEntry").nth(index.parse().ok()?)?.get_attribute("val")
}
