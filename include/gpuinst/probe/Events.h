// The events that a probe's hooks attach to, and what a hook learns of each.
#pragma once

#include <gpuinst/probe/Abi.h>

namespace gpuinst::probe {

/// Both are plain numbers to compute with. Reports show an address in hexadecimal, and a time in
/// nanoseconds from the earliest one in the profile.
enum Address : uint64_t {};
enum Time : uint64_t {};

struct Site {
  uint32_t id; ///< Tells apart the source lines of one compiled file.
  uint32_t line;
};

/// The value of an access: a number, or the elements of a vector.
class Data {
public:
  __device__ explicit Data(const abi::Facts &facts) : facts(facts) {}

  /// Unknown where there is no value, as before a load or in a copy of memory.
  __device__ Element element() const { return Element(facts.element); }
  __device__ bool isFloat() const { return element() >= Element::Half; }
  __device__ uint32_t count() const {
    return element() == Element::Unknown ? 0 : min(facts.size / facts.elementBytes, mostBytes);
  }

  /// Its bytes as an array of T, with zeros past the end.
  template <class T> __device__ T as(uint32_t index = 0) const {
    static_assert(sizeof(T) <= 8 && 8 % sizeof(T) == 0, "read the elements one by one");
    const uint32_t byte = index * sizeof(T);
    const uint64_t *words = facts.words;
    uint64_t word = byte < 16 ? (byte < 8 ? words[0] : words[1]) : byte < 24 ? words[2] : words[3];
    word = byte < mostBytes ? word >> byte % 8 * 8 : 0;
    T value;
    __builtin_memcpy(&value, &word, sizeof value);
    return value;
  }

  /// A floating-point element of any precision. Zero unless isFloat().
  __device__ double number(uint32_t index = 0) const {
    switch (element()) {
    case Element::Half:
      return float(as<_Float16>(index));
    case Element::Bfloat16:
      return __builtin_bit_cast(float, uint32_t(as<uint16_t>(index)) << 16);
    case Element::Float:
      return as<float>(index);
    case Element::Double:
      return as<double>(index);
    default:
      return 0;
    }
  }

private:
  static constexpr uint32_t mostBytes = 8 * abi::valueWords;
  abi::Facts facts;
};

namespace abi {

/// An event of which only the site is known.
template <uint32_t set> struct At {
  static constexpr uint32_t events = set;
  __device__ explicit At(const Facts &facts) : site{facts.id, facts.line} {}
  Site site;
};

template <class Base, uint32_t set> struct Only : Base {
  static constexpr uint32_t events = set;
  using Base::Base;
};

} // namespace abi

using KernelEntry = abi::At<abi::KernelEntry>;
using KernelExit = abi::At<abi::KernelExit>;
/// These three follow the source: an inlined call counts, and so does each trip of an unrolled
/// loop.
using FunctionEntry = abi::At<abi::FunctionEntry>;
using FunctionExit = abi::At<abi::FunctionExit>;
using LoopTrip = abi::At<abi::LoopTrip>;
/// Of a block or a cluster.
using Barrier = abi::At<abi::Barrier>;

/// Any load, store or atomic of the optimised code.
struct Access : abi::At<abi::anyAccess> {
  __device__ explicit Access(const abi::Facts &facts)
      : At(facts), address(Address(facts.address)), size(facts.size), space(Space(facts.space)),
        isLoad(facts.event == abi::Load), isStore(facts.event == abi::Store),
        isAtomic(facts.event == abi::Atomic), value(facts) {}

  Address address; ///< Within its space.
  uint32_t size;   ///< In bytes.
  Space space;
  bool isLoad, isStore, isAtomic;
  /// What a store writes, or a load has read. An atomic has its operand before, and the old value
  /// after.
  Data value;
};
using Load = abi::Only<Access, abi::Load>;
using Store = abi::Only<Access, abi::Store>;
using Atomic = abi::Only<Access, abi::Atomic>;

/// A conditional branch or a switch of the optimised code, those that close loops included.
struct Branch : abi::At<abi::Branch> {
  __device__ explicit Branch(const abi::Facts &facts) : At(facts), way(facts.address) {}
  uint32_t way; ///< Numbers this thread's target. The optimiser may have swapped the sides.
};

/// An mma, wmma or wgmma instruction.
struct TensorOp : abi::At<abi::TensorOp> {
  __device__ explicit TensorOp(const abi::Facts &facts)
      : At(facts), m(facts.size), n(facts.space), k(facts.element) {}
  uint32_t m, n, k; ///< Zero where the instruction's name has no shape.
};

} // namespace gpuinst::probe
