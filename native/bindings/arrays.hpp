// NumPy arrays as the bindings take them, and the attributes of Python objects.
#pragma once

#include <pybind11/numpy.h>

namespace py = pybind11;

template <typename T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <typename T>
T value_of(const py::handle& owner, const char* name) {
    return owner.attr(name).cast<T>();
}

// The length of one axis of an array that `owner` holds.
inline size_t extent(const py::handle& owner, const char* name, int axis) {
    return value_of<py::array>(owner, name).shape(axis);
}

// The data of an array that `owner` holds. It must need no conversion, since a converted copy would not outlive the
// call.
template <typename T>
const T* field(const py::handle& owner, const char* name) {
    const py::object value = owner.attr(name);
    if (!py::isinstance<py::array_t<T, py::array::c_style>>(value)) throw py::type_error(name);
    return py::reinterpret_borrow<py::array_t<T>>(value).data();
}

template <typename T>
const T* optional_field(const py::handle& owner, const char* name) {
    return owner.attr(name).is_none() ? nullptr : field<T>(owner, name);
}
