// Stands before Python's own header in a module for the limited API. Later headers assume things of the interpreter
// that are untrue of Python 3.11, whatever Py_LIMITED_API says, and this takes those assumptions back.
#pragma once
#pragma GCC system_header

#if Py_LIMITED_API + 0 > 0x030b0000
#error "`limited-api` promises Python 3.11; remove that key, or this later Py_LIMITED_API"
#endif

#include_next <Python.h>

#if PY_VERSION_HEX >= 0x030c0000
// In 3.11 these objects are not immortal, so each result needs a reference.
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#define Py_RETURN_NONE return Py_NewRef(Py_None)
#define Py_RETURN_TRUE return Py_NewRef(Py_True)
#define Py_RETURN_FALSE return Py_NewRef(Py_False)
#define Py_RETURN_NOTIMPLEMENTED return Py_NewRef(Py_NotImplemented)
#endif

#if PY_VERSION_HEX >= 0x030d0000
// Before 3.13 these were macros, so the interpreter has no such functions.
#define PyObject_DelAttr(object, name) PyObject_SetAttr((object), (name), NULL)
#define PyObject_DelAttrString(object, name) PyObject_SetAttrString((object), (name), NULL)

// Before 3.13 only these variants take a format with a `#`. Every later interpreter still has them.
#ifdef __cplusplus
extern "C" {
#endif
extern __typeof__(PyArg_Parse) _PyArg_Parse_SizeT;
extern __typeof__(PyArg_ParseTuple) _PyArg_ParseTuple_SizeT;
extern __typeof__(PyArg_ParseTupleAndKeywords) _PyArg_ParseTupleAndKeywords_SizeT;
extern __typeof__(PyArg_VaParse) _PyArg_VaParse_SizeT;
extern __typeof__(PyArg_VaParseTupleAndKeywords) _PyArg_VaParseTupleAndKeywords_SizeT;
extern __typeof__(Py_BuildValue) _Py_BuildValue_SizeT;
extern __typeof__(Py_VaBuildValue) _Py_VaBuildValue_SizeT;
extern __typeof__(PyObject_CallFunction) _PyObject_CallFunction_SizeT;
extern __typeof__(PyObject_CallMethod) _PyObject_CallMethod_SizeT;
#ifdef __cplusplus
}
#endif
#define PyArg_Parse _PyArg_Parse_SizeT
#define PyArg_ParseTuple _PyArg_ParseTuple_SizeT
#define PyArg_ParseTupleAndKeywords _PyArg_ParseTupleAndKeywords_SizeT
#define PyArg_VaParse _PyArg_VaParse_SizeT
#define PyArg_VaParseTupleAndKeywords _PyArg_VaParseTupleAndKeywords_SizeT
#define Py_BuildValue _Py_BuildValue_SizeT
#define Py_VaBuildValue _Py_VaBuildValue_SizeT
#define PyObject_CallFunction _PyObject_CallFunction_SizeT
#define PyObject_CallMethod _PyObject_CallMethod_SizeT
#endif
