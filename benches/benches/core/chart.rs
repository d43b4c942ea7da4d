//! Renders benchmark results as a bar chart.

use std::error::Error;

use dynojson_benches::RowResult;
use plotters::prelude::*;

use crate::case::BASELINE_COLUMN;

const DYNOJSON_COLOR: RGBColor = RGBColor(0x1F, 0x6F, 0xB2);
const PEER_COLOR: RGBColor = RGBColor(0xA8, 0xB0, 0xB8);

/// Writes an SVG file to `path` with a panel for each of `rows`.
pub fn write_svg(path: &str, rows: &[&RowResult]) -> Result<(), Box<dyn Error>> {
    let canvas = SVGBackend::new(path, (760, 230 * rows.len() as u32)).into_drawing_area();
    canvas.fill(&WHITE)?;
    for (panel, row) in canvas.split_evenly((rows.len(), 1)).iter().zip(rows) {
        let mut bars = vec![("dynojson", 1.0)];
        bars.extend(
            row.ratios
                .iter()
                .filter(|(peer, _)| peer != BASELINE_COLUMN)
                .map(|(peer, ratio)| (&**peer, *ratio)),
        );
        bars.sort_by(|a, b| b.1.total_cmp(&a.1));

        let mut chart = ChartBuilder::on(panel)
            .caption(format!("{}: time, as a multiple of dynojson's", row.name), ("sans-serif", 19))
            .margin(12)
            .margin_left(210)
            .build_cartesian_2d(0.0..bars[0].1 * 1.12, 0.0..bars.len() as f64)?;
        for (index, &(name, ratio)) in bars.iter().enumerate() {
            let bottom = index as f64 + 0.12;
            let top = index as f64 + 0.88;
            let color = if name == "dynojson" { DYNOJSON_COLOR } else { PEER_COLOR };
            chart.draw_series([Rectangle::new([(0.0, bottom), (ratio, top)], color.filled())])?;
            let left = chart.backend_coord(&(0.0, top));
            let right = chart.backend_coord(&(ratio, top));
            for (text, x) in [(name.to_owned(), 12), (format!("{ratio:.1}×"), right.0 + 6)] {
                canvas.draw(&Text::new(text, (x, left.1 + 3), ("sans-serif", 17)))?;
            }
        }
    }
    Ok(canvas.present()?)
}
