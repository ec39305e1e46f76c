# The linker sends every call of sched::schedule_kernel to the test's own function, which spoils the schedule.
set(scheduler _ZN5sf95c5sched15schedule_kernelERKNS_3isa11KernelGraphERKNS_7MachineEi)
sf95c_test(faulty_scheduler driver)
target_compile_definitions(faulty_scheduler_test PRIVATE SCHEDULER="${scheduler}")
target_link_options(faulty_scheduler_test PRIVATE LINKER:--wrap=${scheduler})
