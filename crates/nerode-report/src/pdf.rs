//! From SVG to PDF, with fonts that are built in.

use std::sync::{Arc, LazyLock};

use krilla::geom::Size;
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use krilla_svg::{SurfaceExt, SvgSettings};
use nerode::formats::{Error, Result};
use usvg::fontdb::Database;

static FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::new();
    for font in [dejavu::sans::regular(), dejavu::sans::bold(), dejavu::sans_mono::regular()] {
        fonts.load_font_data(font.to_vec());
    }
    // These only serve the scripts that DejaVu lacks.
    fonts.load_system_fonts();
    fonts.set_serif_family("DejaVu Sans");
    fonts.set_sans_serif_family("DejaVu Sans");
    fonts.set_monospace_family("DejaVu Sans Mono");
    Arc::new(fonts)
});

/// A one-page PDF of an SVG image, with its text kept as text.
pub fn svg_to_pdf(svg: &str) -> Result<Vec<u8>> {
    convert(svg, Metadata::new())
}

pub(crate) fn convert(svg: &str, metadata: Metadata) -> Result<Vec<u8>> {
    let failed = |cause: String| Error::new(format!("cannot make the PDF: {cause}; write SVG instead"));
    let options = usvg::Options { fontdb: FONTS.clone(), ..Default::default() };
    let tree = usvg::Tree::from_str(svg, &options).map_err(|error| failed(error.to_string()))?;
    let size = Size::from_wh(tree.size().width(), tree.size().height()).expect("an image has a size");
    let mut document = krilla::Document::new();
    document.set_metadata(metadata.creator("nerode".to_owned()));
    let mut page = document.start_page_with(PageSettings::new(size));
    page.surface().draw_svg(&tree, size, SvgSettings::default());
    page.finish();
    document.finish().map_err(|error| failed(format!("{error:?}")))
}
