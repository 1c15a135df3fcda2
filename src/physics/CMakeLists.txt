hailpinn_layer(physics EXCEPT adaptive USES base)

# The reference solver only scores models and makes synthetic data, so the core can do without it.
if(NOT HAILPINN_CORE_ONLY)
  target_sources(hailpinn_physics PRIVATE adaptive.cpp)
  target_link_libraries(hailpinn_physics PRIVATE $<BUILD_INTERFACE:Boost::headers>)
endif()
