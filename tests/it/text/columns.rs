use warpdeck::text::{EditorSettings, Glyphs, printable};

/// Checks the cell at which each glyph ends, and that seeking agrees with walking.
#[track_caller]
fn check(line: &str, ends: &[usize]) {
    let glyphs = Glyphs::new(line, EditorSettings::default().tab_width);
    assert_eq!(glyphs.clone().map(|g| g.end.cell).collect::<Vec<_>>(), ends);
    for glyph in glyphs.clone() {
        for cell in glyph.start.cell..glyph.end.cell {
            assert_eq!(glyphs.clone().seek_cell(cell), glyph.start);
        }
        for character in glyph.start.character..glyph.end.character {
            assert_eq!(glyphs.clone().seek_character(character), glyph.start);
        }
    }
    assert_eq!(glyphs.clone().seek_cell(usize::MAX).byte, line.len());
}

#[test]
fn tabs_reach_the_next_stop() {
    check("\ta\tbcde\t", &[4, 5, 8, 9, 10, 11, 12, 16]);
    check("漢\t", &[2, 4]);
}

#[test]
fn wide_and_combining_characters() {
    check("abe\u{301}\u{302}c漢", &[1, 2, 3, 4, 6]);
    check("👩‍🔬🇳🇴x", &[2, 4, 5]);
}

#[test]
fn seeking_agrees_with_walking_in_every_common_script() {
    for character in ('\u{a0}'..='\u{600}').chain('\u{4df0}'..='\u{4e10}') {
        let line = format!("a{character}{character}bc");
        let glyphs = Glyphs::new(&line, EditorSettings::default().tab_width);
        check(
            &line,
            &glyphs.map(|glyph| glyph.end.cell).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn invisible_characters_get_placeholders() {
    check("a\u{1b}\r\u{200b}", &[1, 3, 5, 11]);
    let shown = printable("\u{301}\u{1b}[2J\u{9b}\u{7f}\u{202e}\r\n\té");
    assert_eq!(shown, "<301>^[[2J<9b>^?<202e>^M^J é");
}
