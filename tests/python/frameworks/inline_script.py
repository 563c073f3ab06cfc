"""A script that knows nothing of Ferry. test_extensions.py runs it."""

from torch.utils.cpp_extension import load_inline


def built(value):
    source = f"""
        __global__ void fill_kernel(half* out) {{
          out[threadIdx.x] = __float2half({value}) + __float2half(1);
        }}
        torch::Tensor fill() {{
          auto out = torch::empty({{2}}, torch::dtype(torch::kHalf).device(torch::kCUDA));
          fill_kernel<<<1, 2>>>(reinterpret_cast<half*>(out.data_ptr()));
          return out;
        }}"""
    flags = ["-O2 -U__CUDA_NO_HALF_OPERATORS__"]
    return load_inline(
        "inline", "torch::Tensor fill();", source, functions="fill", extra_cuda_cflags=flags
    )


first, second = built(1), built(2)


def test_each_version_keeps_its_code():
    assert (first.fill().tolist(), second.fill().tolist()) == ([2, 2], [3, 3])


if __name__ == "__main__":
    test_each_version_keeps_its_code()
    print("1 passed")
