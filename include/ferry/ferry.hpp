#pragma once

#include <ferry/buffer.hpp>
#include <ferry/compare.hpp>
#include <ferry/convert.hpp>
#include <ferry/device.hpp>
#include <ferry/error.hpp>
#include <ferry/matcher.hpp>
#include <ferry/measure.hpp>
#include <ferry/mirror.hpp>
#include <ferry/native.hpp>
#include <ferry/ops.hpp>
#include <ferry/permute.hpp>
#include <ferry/reduce.hpp>
#include <ferry/wrapped.hpp>
