"""Every experiment of Yue et al. 2022, beside the published figures."""
