"""The two papers' data, and simulations of Van Marcke et al.'s experiments."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
