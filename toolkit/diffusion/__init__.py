"""The drift-diffusion model of choices and response times."""
