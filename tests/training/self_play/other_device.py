"""A stand-in for a GPU. Its tensors hold real numbers, but mix with no others and are no arrays."""

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta")
_MOVES = (torch.ops.aten._to_copy.default, torch.ops.aten.copy_.default)


class Far(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        far = cls._make_wrapper_subclass(
            cls, held.shape, held.stride(), dtype=held.dtype, device=DEVICE
        )
        far.held = held
        return far

    @classmethod
    def __torch_dispatch__(cls, *arguments):
        raise RuntimeError("used outside OtherDevice")


class OtherDevice(TorchDispatchMode):
    """Within it, tensors on DEVICE are `Far`. It counts the products of matrices on each side."""

    def __init__(self):
        super().__init__()
        self.products = {"near": 0, "far": 0}

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        given = [each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each)]
        is_far = any(isinstance(each, Far) for each in given)
        if is_far and function not in _MOVES:
            assert all(isinstance(each, Far) or each.ndim == 0 for each in given), function
        if kwargs.get("device") is not None:
            is_far, kwargs["device"] = kwargs["device"] == DEVICE, torch.device("cpu")
        self.products["far" if is_far else "near"] += "mm" in function.__name__
        near_args, near_kwargs = tree_map_only(Far, lambda far: far.held, (args, kwargs))
        result = function(*near_args, **near_kwargs)
        if function._schema.is_mutable:
            return None if result is None else args[0]
        return tree_map_only(torch.Tensor, Far, result) if is_far else result
