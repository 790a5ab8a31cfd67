// NumPy arrays as the bindings take them.
#pragma once

#include <pybind11/numpy.h>

namespace py = pybind11;

template <typename T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// The data of an array that `owner` holds. It must need no conversion, since a converted copy would not outlive the
// call.
template <typename T>
const T* field(const py::handle& owner, const char* name) {
    const py::object value = owner.attr(name);
    if (!py::isinstance<py::array_t<T, py::array::c_style>>(value)) throw py::type_error(name);
    return py::reinterpret_borrow<py::array_t<T>>(value).data();
}
