// SPDX-License-Identifier: MIT
//
// Declares as much of TFLite Micro as the adapter uses, since no package has its headers.
//
// The names, sizes and order of virtual functions are those of the pinned tflite-micro wheel, whose
// library then defines everything. With STAND_IN, stand_in.hpp does, in the older namespace.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../../../model.hpp"

#ifdef STAND_IN
namespace tflite {
#else
namespace tflite::micro {
#endif

enum TfLiteStatus { kTfLiteOk, kTfLiteError };
enum TfLiteType { kTfLiteResource = 14, kTfLiteLastType = 31 };

struct TfLiteIntArray {
  int size;
  int data[16];  // as many as `size`
};

struct TfLiteEvalTensor {
  union {
    void* data;
  } data;
  TfLiteIntArray* dims;
  TfLiteType type;
};

struct TfLiteNode {
  TfLiteIntArray* inputs;
  TfLiteIntArray* outputs;
  void* others[5];
};

class MicroInterpreterContext;
struct TfLiteContext {
  MicroInterpreterContext* impl;
};

struct TFLMRegistration {
  void* before[3];
  TfLiteStatus (*invoke)(TfLiteContext*, TfLiteNode*);
  void* after;
  int32_t builtin_code;
  const char* custom_name;
};

struct NodeAndRegistration {
  TfLiteNode node;
  const TFLMRegistration* registration;
};

using TfLiteBridgeBuiltinParseFunction = void (*)();

class MicroOpResolver {
 public:
  virtual const TFLMRegistration* FindOp(BuiltinOperator) const = 0;
  virtual const TFLMRegistration* FindOp(const char*) const = 0;
  virtual TfLiteBridgeBuiltinParseFunction GetOpDataParser(BuiltinOperator) const = 0;
  virtual ~MicroOpResolver() = default;
  static void operator delete(void*) {}
};

struct MicroGraph {};
struct MicroInterpreterGraph : MicroGraph {
  int GetCurrentSubgraphIndex() const { return subgraph; }
  int GetCurrentOperatorIndex() const { return index; }

  void* others[5];
  int subgraph;
  int index;
};

class MicroInterpreterContext {
 public:
  MicroGraph& graph();
  TfLiteEvalTensor* GetEvalTensor(int);
};
inline MicroInterpreterContext* GetMicroContext(TfLiteContext* context) { return context->impl; }

class INonPersistentBufferAllocator {
 public:
  virtual ~INonPersistentBufferAllocator() = default;
  static void operator delete(void*) {}
  virtual uint8_t* AllocateTemp(size_t, size_t) = 0;
  virtual void DeallocateTemp(uint8_t*) = 0;
  virtual bool IsAllTempDeallocated() = 0;
  virtual TfLiteStatus ResetTempAllocations() = 0;
  virtual uint8_t* AllocateResizableBuffer(size_t, size_t) = 0;
  virtual TfLiteStatus ResizeBuffer(uint8_t*, size_t, size_t) = 0;
  virtual TfLiteStatus DeallocateResizableBuffer(uint8_t*) = 0;
  virtual uint8_t* GetOverlayMemoryAddress() const = 0;
  virtual TfLiteStatus ReserveNonPersistentOverlayMemory(size_t, size_t) = 0;
  virtual size_t GetNonPersistentUsedBytes() const = 0;
  virtual size_t GetAvailableMemory(size_t) const = 0;
};

class IPersistentBufferAllocator {
 public:
  virtual ~IPersistentBufferAllocator() = default;
  static void operator delete(void*) {}
  virtual uint8_t* AllocatePersistentBuffer(size_t, size_t) = 0;
  virtual size_t GetPersistentUsedBytes() const = 0;
};

class SingleArenaBufferAllocator : public INonPersistentBufferAllocator,
                                   public IPersistentBufferAllocator {
 public:
  SingleArenaBufferAllocator(uint8_t*, uint8_t*);
  ~SingleArenaBufferAllocator() override;
  static void operator delete(void*) {}
  uint8_t* AllocateTemp(size_t, size_t) override;
  void DeallocateTemp(uint8_t*) override;
  bool IsAllTempDeallocated() override;
  TfLiteStatus ResetTempAllocations() override;
  uint8_t* AllocateResizableBuffer(size_t, size_t) override;
  TfLiteStatus ResizeBuffer(uint8_t*, size_t, size_t) override;
  TfLiteStatus DeallocateResizableBuffer(uint8_t*) override;
  uint8_t* GetOverlayMemoryAddress() const override;
  TfLiteStatus ReserveNonPersistentOverlayMemory(size_t, size_t) override;
  size_t GetNonPersistentUsedBytes() const override;
  size_t GetAvailableMemory(size_t) const override;
  uint8_t* AllocatePersistentBuffer(size_t, size_t) override;
  size_t GetPersistentUsedBytes() const override;

  void* state[7];
};

struct MicroMemoryPlanner {};
struct GreedyMemoryPlanner : MicroMemoryPlanner {
  GreedyMemoryPlanner();
  int GetBufferCount();
  static size_t per_buffer_size() { return 40; }

  void* state[9];
};

enum class MemoryPlannerType { kGreedy };
struct MicroAllocator {
  static MicroAllocator* Create(SingleArenaBufferAllocator*, MicroMemoryPlanner*);
  static MicroAllocator* Create(uint8_t*, size_t, MemoryPlannerType = MemoryPlannerType::kGreedy);
};

class MicroResourceVariables;
class MicroProfilerInterface;

class MicroInterpreter {
 public:
  MicroInterpreter(const Model*, const MicroOpResolver&, MicroAllocator*,
                   MicroResourceVariables* = nullptr, MicroProfilerInterface* = nullptr);
  TfLiteStatus AllocateTensors();
  TfLiteStatus Invoke();

#ifdef STAND_IN
  const Model* stand_in_model;
  const MicroOpResolver* stand_in_resolver;
#else
  void* state[256];  // more than it has
#endif
};

}  // namespace tflite

#ifdef STAND_IN
using tflite::kTfLiteOk;  // global in the older versions
#endif
