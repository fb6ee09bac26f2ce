//! The words for a thread's misuse of a texture or a surface.

use super::scene::Parameter;
use super::{FindingKind, Scene};
use crate::emulator::exec::ObjectFault;
use crate::emulator::texture::{Geometry, Method, Misuse, ObjectKind, Texels};

impl Scene {
    /// The kind, what the thread did, and the rule.
    pub(super) fn misuse(&self, fault: &ObjectFault) -> (FindingKind, String, Option<String>) {
        let ObjectFault { kind, handle, .. } = fault;
        let is_it =
            |it: &&Parameter| it.value == *handle && it.bytes.len() == 8 && it.pointee.is_none();
        let mut named = self.parameters.iter().filter(is_it);
        let object = match (named.next(), named.next()) {
            (Some(only), None) => format!("the {kind} {}", only.name),
            _ => format!("a {kind}"),
        };
        let (kind_of_finding, deed, rule) = match fault.misuse {
            Misuse::Unknown => {
                let maker = match kind {
                    ObjectKind::Texture => "cudaCreateTextureObject",
                    ObjectKind::Surface => "cudaCreateSurfaceObject",
                };
                let deed = format!("used {object}, whose value {handle} did not come from {maker}");
                (FindingKind::BadTexture, deed, None)
            }
            Misuse::Destroyed => {
                let deed = format!(
                    "used {object} after it was destroyed{}",
                    self.host
                        .and_then(|it| it.destruction(*handle))
                        .unwrap_or_default()
                );
                (FindingKind::UseAfterFree, deed, None)
            }
            Misuse::OtherKind => {
                let other = match kind {
                    ObjectKind::Texture => ObjectKind::Surface,
                    ObjectKind::Surface => ObjectKind::Texture,
                };
                let rule = format!("An array can have both: make a {kind} object for it too.");
                (
                    FindingKind::BadTexture,
                    format!("used {object}, which is a {other} object"),
                    Some(rule),
                )
            }
            Misuse::Lookup {
                lookup,
                texels,
                is_linear,
            } => {
                let used = match lookup.method {
                    Method::Fetch if lookup.geometry == Geometry::Line => "1Dfetch",
                    _ => lookup.geometry.suffix(),
                };
                let (what, right) = match is_linear {
                    true => ("linear memory".into(), "1Dfetch"),
                    false => (described(&texels), texels.geometry.suffix()),
                };
                let deed = format!("read {object} with tex{used}, and it is over {what}");
                (
                    FindingKind::BadTexture,
                    deed,
                    Some(format!("That needs tex{right}.")),
                )
            }
            Misuse::Type {
                wants_floats,
                texels,
            } => {
                let (wanted, given) = if wants_floats {
                    ("floats", "integers")
                } else {
                    ("integers", "floats")
                };
                let deed = format!(
                    "read {wanted} from {object}, which holds {} and gives {given}",
                    texels.format
                );
                let rule = (wants_floats)
                    .then(|| "cudaReadModeNormalizedFloat makes floats of them.".into());
                (FindingKind::BadTexture, deed, rule)
            }
            Misuse::Geometry { used_as, texels } => {
                let deed = format!(
                    "used {object} as {}, and it is over {}",
                    used_as.suffix(),
                    described(&texels)
                );
                let right = texels.geometry.suffix();
                (
                    FindingKind::BadTexture,
                    deed,
                    Some(format!("That needs surf{right}read or surf{right}write.")),
                )
            }
            Misuse::Outside { at, texels } => {
                let (place, row) = (texels.coordinates(at), texels.row_bytes());
                let deed = format!("used {object} at {place}, outside its {texels}");
                (
                    FindingKind::OutOfBounds,
                    deed,
                    Some(format!("Its x counts bytes, and a row has {row}.")),
                )
            }
            Misuse::Misaligned { x, size } => {
                let deed = format!(
                    "used {size} bytes of {object} at x = {x}, which is not a multiple of {size}"
                );
                let rule = format!("A surface's x counts bytes: multiply the column by {size}.");
                (FindingKind::Misaligned, deed, Some(rule))
            }
        };
        (kind_of_finding, deed, rule)
    }
}

fn described(texels: &Texels) -> String {
    let kind = match texels.geometry {
        Geometry::Lines | Geometry::Planes => "a layered array of ",
        Geometry::Cube => "a cubemap of ",
        Geometry::Cubes => "a layered cubemap of ",
        _ => "",
    };
    format!("{kind}{texels}")
}
