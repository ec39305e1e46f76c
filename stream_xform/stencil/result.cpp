#include "stream_xform/stencil/result.h"

#include "backend/kernel_sched/schedule.h"

namespace sf95c::xform::stencil {

Refusal refusal_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Obstacle& obstacle) {
    return obstacle;
  } catch (const sched::DoesNotFit& failure) {
    return Obstacle(failure.what());
  }
}

}  // namespace sf95c::xform::stencil
