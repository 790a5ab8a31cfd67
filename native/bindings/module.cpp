// The one extension module. The search is compiled apart from the decoder, so that two cores can share the work.
#include "bindings/merge_binding.hpp"

void bind_search(py::module_& module);
void bind_tour(py::module_& module);

PYBIND11_MODULE(_native, module) {
    bind_merge(module);
    bind_search(module);
    bind_tour(module);
}
