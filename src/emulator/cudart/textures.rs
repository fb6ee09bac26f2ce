//! Making, describing and destroying texture and surface objects.

use std::collections::{HashMap, VecDeque};

use super::entry::{Out, required};
use super::error::{Code, Failure, Outcome};
use super::resources::{Resource, View};
use super::stack::Stack;
use super::{device, repeats, runtime};
use crate::emulator::memory::DeviceId;
use crate::emulator::texture::{
    AddressMode, Filter, Format, Number, Object, ObjectKind, Sampler, Texture,
};
use crate::locks::lock;

const DESTROYED_REMEMBERED: usize = 256;

/// `cudaTextureDesc`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Settings {
    modes: [u32; 3],
    filter: u32,
    read_mode: u32,
    is_srgb: i32,
    border: [f32; 4],
    is_normalized: i32,
    anisotropy: u32,
    level_filter: u32,
    level_bias: f32,
    level_range: [f32; 2],
    keeps_levels: i32,
    is_seamless: i32,
}

/// What the program said when it made an object.
#[derive(Clone, Copy)]
struct Description {
    device: DeviceId,
    resource: Resource,
    /// None for a surface.
    settings: Option<Settings>,
    view: Option<View>,
}

#[derive(Default)]
pub struct Descriptions {
    live: HashMap<u64, Description>,
    /// The latest, each with where it was done.
    destroyed: VecDeque<(u64, Stack)>,
}

fn choose<T: Copy>(all: &[T], number: u32, member: &str) -> Result<T, Failure> {
    all.get(number as usize).copied().ok_or_else(|| {
        let advice = "Clear a cudaTextureDesc with memset or {} before filling it.";
        Failure::invalid(format!("{number} is no {member}")).advising(Some(advice))
    })
}

impl Settings {
    fn sampler(&self, format: Format, resource: &Resource) -> Result<Sampler, Failure> {
        use AddressMode::{Border, Clamp, Mirror, Wrap};
        let filters = [Filter::Point, Filter::Linear];
        let is_normalized = self.is_normalized != 0;
        // Only normalized coordinates repeat.
        let modes = match is_normalized {
            true => [Wrap, Clamp, Mirror, Border],
            false => [Clamp, Clamp, Clamp, Border],
        };
        let mode = |axis: usize| choose(&modes, self.modes[axis], "addressMode");
        let asks_fractions = self.read_mode == 1;
        let is_integer = format.number != Number::Float;
        let sampler = Sampler {
            modes: [mode(0)?, mode(1)?, mode(2)?],
            filter: choose(&filters, self.filter, "filterMode")?,
            reads_fractions: asks_fractions,
            is_srgb: self.is_srgb != 0,
            border: self.border,
            is_normalized: is_normalized || resource.is_mipmap(),
            level_filter: choose(&filters, self.level_filter, "mipmapFilterMode")?,
            level_bias: self.level_bias,
            level_range: self.level_range,
            is_seamless: self.is_seamless != 0,
            is_anisotropic: self.anisotropy > 1,
        };
        let has_fractions = is_integer && format.bytes < 4;
        let blends = sampler.filter == Filter::Linear
            || resource.is_mipmap() && sampler.level_filter == Filter::Linear;
        if format.is_normalized && !asks_fractions {
            return Err(Code::INVALID_NORM_SETTING
                .because("a normalized format needs cudaReadModeNormalizedFloat"));
        }
        if blends && is_integer && !(has_fractions && asks_fractions) {
            let advice =
                has_fractions.then_some("cudaReadModeNormalizedFloat makes floats of them.");
            let cause = format!("cudaFilterModeLinear blends floats, and its texels are {format}");
            return Err(Code::INVALID_FILTER_SETTING.because(cause).advising(advice));
        }
        if asks_fractions && !has_fractions {
            let cause = format!(
                "cudaReadModeNormalizedFloat is for integers of 8 or 16 bits, and its texels are {format}"
            );
            return Err(Code::INVALID_NORM_SETTING.because(cause));
        }
        Ok(sampler)
    }
}

fn add(out: &Out<u64>, object: Object, description: Description) -> Outcome {
    let handle = runtime().memory.objects().add(object);
    lock(&runtime().textures).live.insert(handle, description);
    out.set(handle)
}

pub fn create_texture(
    out: Out<u64>,
    resource: Option<&Resource>,
    settings: Option<&Settings>,
    view: Option<&View>,
) -> Outcome {
    out.set(0)?;
    let &resource = required(resource)?;
    let &settings = settings.ok_or_else(|| {
        Code::INVALID_HANDLE.because("the pointer to its cudaTextureDesc is null")
    })?;
    let levels = resource.levels(view)?;
    let sampler = settings.sampler(levels[0].texels.format, &resource)?;
    let is_linear = resource.is_linear() || levels[0].texels.size.contains(&0);
    let texture = Texture::new(levels, is_linear, sampler);
    let read_mode = sampler.reads_fractions.into();
    let description = Description {
        device: device::current(),
        resource: resource.as_kept(),
        settings: Some(Settings {
            read_mode,
            ..settings
        }),
        view: view.copied(),
    };
    add(&out, Object::Texture(texture), description)
}

pub fn create_surface(out: Out<u64>, resource: Option<&Resource>) -> Outcome {
    out.set(0)?;
    let &resource = required(resource)?;
    let array = resource
        .array()
        .ok_or_else(|| Failure::invalid("a surface needs an array"))?;
    let description = Description {
        device: device::current(),
        resource,
        settings: None,
        view: None,
    };
    add(&out, Object::Surface(array.level()?), description)
}

fn description(handle: u64, kind: ObjectKind) -> Result<Description, Failure> {
    let found = lock(&runtime().textures).live.get(&handle).copied();
    let found = found.filter(|it| it.settings.is_some() == (kind == ObjectKind::Texture));
    found.ok_or_else(|| {
        Failure::invalid(match destruction(handle) {
            Some(place) => format!("that {kind} object was destroyed{place}"),
            None => format!("{handle} is no {kind} object"),
        })
    })
}

/// Words to follow "it was destroyed", if that is remembered.
pub fn destruction(handle: u64) -> Option<String> {
    let stack = lock(&runtime().textures)
        .destroyed
        .iter()
        .find(|it| it.0 == handle)?
        .1;
    Some(
        stack
            .line()
            .map(|at| format!(" at {at}"))
            .unwrap_or_default(),
    )
}

fn remove(handle: u64) {
    runtime().memory.objects().remove(handle);
    // A launch that used it would no longer come out the same.
    repeats::forget();
    let (here, mut all) = (Stack::here(), lock(&runtime().textures));
    all.live.remove(&handle);
    all.destroyed.push_front((handle, here));
    all.destroyed.truncate(DESTROYED_REMEMBERED);
}

fn destroy(handle: u64, kind: ObjectKind) -> Outcome {
    // CUDA takes no offence at a handle that is none.
    if description(handle, kind).is_ok() {
        // Programs destroy an object straight after a launch that uses it, and a GPU lets them.
        runtime().device.hurry(&runtime().device.end_of_all());
        remove(handle);
    }
    Ok(())
}

pub fn destroy_texture(handle: u64) -> Outcome {
    destroy(handle, ObjectKind::Texture)
}

pub fn destroy_surface(handle: u64) -> Outcome {
    destroy(handle, ObjectKind::Surface)
}

pub fn destroy_all(device: DeviceId) {
    let mut all = lock(&runtime().textures).live.clone();
    all.retain(|_, it| it.device == device);
    all.into_keys().for_each(remove);
}

pub fn texture_resource(out: Out<Resource>, handle: u64) -> Outcome {
    out.set(description(handle, ObjectKind::Texture)?.resource)
}

pub fn surface_resource(out: Out<Resource>, handle: u64) -> Outcome {
    out.set(description(handle, ObjectKind::Surface)?.resource)
}

pub fn settings(out: Out<Settings>, handle: u64) -> Outcome {
    let settings = description(handle, ObjectKind::Texture)?.settings;
    settings.into_iter().try_for_each(|it| out.set(it))
}

pub fn view(out: Out<View>, handle: u64) -> Outcome {
    let view = description(handle, ObjectKind::Texture)?.view;
    out.set(view.unwrap_or_default())
}
