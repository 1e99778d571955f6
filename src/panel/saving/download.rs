//! A page cannot write files, so it downloads them.

use std::path::Path;

use web_sys::{
    Blob, HtmlAnchorElement, Url,
    js_sys::Array,
    wasm_bindgen::{JsCast, JsValue},
};

use crate::PathFile;

#[derive(Default)]
pub(super) struct Writer;

impl Writer {
    pub fn write(
        &mut self,
        text: &str,
        target: &Path,
        _: Option<&PathFile>,
    ) -> Result<(), Box<dyn core::error::Error>> {
        let download = || {
            let document =
                web_sys::window().and_then(|window| window.document()).ok_or("there is no page")?;
            let link: HtmlAnchorElement = document.create_element("a")?.dyn_into()?;
            link.set_href(&Url::create_object_url_with_blob(&Blob::new_with_str_sequence(
                &Array::of1(&text.into()),
            )?)?);
            link.set_download(&target.file_name().unwrap_or_default().to_string_lossy());
            link.click();
            Url::revoke_object_url(&link.href())
        };
        download().map_err(|cause: JsValue| format!("{cause:?}").into())
    }
}
