//! The attentional drift-diffusion model.
