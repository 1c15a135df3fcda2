hailpinn_layer(tasks USES decision panel saved)
set_property(SOURCE train/task.cpp PROPERTY
             COMPILE_DEFINITIONS HAILPINN_TORCH=$<BOOL:${HAILPINN_TORCH}>)
