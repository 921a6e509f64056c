// Who keeps whom alive, between a struct and the views of its nested structs.
//
// A view holds a reference to its outer struct. But making one takes three times as long as reading a number, so the
// struct keeps its views for the next read, and references both ways would leave every such struct to the garbage
// collector. So a kept view only borrows from its struct, until the struct's finalizer turns the reference round.
//
// The collector cannot see that a kept view needs its struct, and may run the finalizers of whatever that refers to.
// So a struct keeps views only while it refers to nothing: it owns its memory, and no pointer in it has a target.

#include "block.h"

namespace orchestrate::runtime {
namespace {

#ifdef Py_GIL_DISABLED
// One thread could follow a borrowed reference while another finalizes the struct.
constexpr bool views_can_borrow = false;
#else
constexpr bool views_can_borrow = true;
#endif

} // namespace

bool attach_view(PyObject* view, PyObject* outer, const void* field) {
  Block& lender = block_of(outer);
  if (!views_can_borrow || !field || !lender.keeps_views) {
    return PyObject_SetAttr(view, names.owner, outer) == 0;
  }
  Block& kept = block_of(Py_NewRef(view));
  kept.keeps_views = true;
  kept.lender = &lender;
  kept.field = field;
  kept.next_view = lender.first_view;
  lender.first_view = &kept;
  return true;
}

void release_views(PyObject* outer) {
  Block& lender = block_of(outer);
  lender.keeps_views = false;
  if (!lender.first_view) {
    return;
  }
  // A struct may end while an exception is on its way, and looking an attribute up would clear that.
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  while (Block* const kept = lender.first_view) {
    lender.first_view = kept->next_view;
    const Ref view(reinterpret_cast<PyObject*>(kept));
    // This stores into a slot, and so cannot fail.
    PyObject_GenericSetAttr(view, names.owner, outer);
    kept->lender = nullptr;
    release_views(view);
  }
  PyErr_Restore(type, value, traceback);
}

} // namespace orchestrate::runtime
