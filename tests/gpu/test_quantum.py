"""cuStateVec and cuTensorNet against NumPy."""

import gc
import weakref

import numpy as np
import pytest

HADAMARD = np.array([[1, 1], [1, -1]], "c16") / np.sqrt(2)
PAULI_X, PAULI_Z = np.array([[0, 1], [1, 0]], "c16"), np.diag([1, -1]).astype("c16")
GHZ = np.array([1, 0, 0, 0, 0, 0, 0, 1], "c16") / np.sqrt(2)


@pytest.fixture
def statevec(cuda):
    """The module, a handle, and the type of every state and gate here."""
    handle = cuda.custatevec.create()
    yield cuda.custatevec, handle, cuda.custatevec.DataType.C_64F
    cuda.custatevec.destroy(handle)


@pytest.fixture
def tensornet(cuda):
    handle = cuda.cutensornet.create()
    yield cuda.cutensornet, handle
    cuda.cutensornet.destroy(handle)


def random_states(*shape):
    random = np.random.default_rng(0)
    states = random.normal(size=shape) + 1j * random.normal(size=shape)
    return states / np.linalg.norm(states, axis=-1, keepdims=True)


def test_a_circuit_is_run_and_measured(statevec, cupy):
    sv, handle, kind = statevec
    state, rows = cupy.empty(8, "c16"), sv.MatrixLayout.ROW
    sv.initialize_state_vector(handle, state, kind, 3, sv.StateVectorType.ZERO)
    sv.apply_matrix(handle, state, kind, 3, HADAMARD, kind, rows, 0, [0], None, None, 0, None)
    sv.apply_matrix(handle, state, kind, 3, cupy.asarray(PAULI_X), kind, rows, 0, [1], [0], None, 0, None)
    sv.apply_generalized_permutation_matrix(
        handle, state, kind, 3, np.array([1, 0]), None, kind, 0, [2], [1], [1], None
    )
    np.testing.assert_allclose(state.get(), GHZ, atol=1e-12)

    assert sv.abs2sum_on_z_basis(handle, state, kind, 3, [0, 1]) == pytest.approx((1, 0))
    odd = cupy.zeros(1)
    sv.abs2sum_on_z_basis(handle, state, kind, 3, 0, odd, [2], 1)
    assert odd.item() == pytest.approx(0.5)
    assert sv.measure_on_z_basis(handle, state, kind, 3, [0], 0.9, sv.CollapseOp.NONE) == 1
    assert sv.batch_measure(handle, state, kind, 3, [0, 1, 2], 0.9, sv.CollapseOp.NORMALIZE_AND_ZERO) == [1, 1, 1]
    np.testing.assert_allclose(state.get(), np.eye(8)[7], atol=1e-12)


def test_expectation_values(statevec, cupy):
    sv, handle, kind = statevec
    host, rows = random_states(4), sv.MatrixLayout.ROW
    state, both = cupy.asarray(host), np.kron(PAULI_Z, PAULI_X)
    wanted = [(host.conj() @ matrix @ host).real for matrix in (both, np.kron(PAULI_Z, np.eye(2)))]
    value, _ = sv.compute_expectation(handle, state, kind, 2, kind, both, kind, rows, [0, 1], 0, None)
    assert value == pytest.approx(wanted[0])
    paulis = [np.array([sv.Pauli.X, sv.Pauli.Z], "i4"), np.array([sv.Pauli.Z], "i4")]
    bits = [np.array([0, 1], "i4"), np.array([1], "i4")]
    assert sv.compute_expectations_on_pauli_basis(handle, state, kind, 2, paulis, bits, [2, 1]) == pytest.approx(wanted)
    question = (handle, sv.MatrixType.UNITARY, 2 * PAULI_X, kind, rows, 1, 0, sv.ComputeType.COMPUTE_64F)
    workspace = cupy.empty(sv.test_matrix_type_get_workspace_size(*question), "u1")
    assert sv.test_matrix_type(*question, workspace) == pytest.approx(6)


def test_a_sampler_keeps_its_state_alive(statevec, cupy, torch):
    sv, handle, kind = statevec
    state = torch.tensor(GHZ, device="cuda")
    sampler, size = sv.sampler_create(handle, state, kind, 3, 4)
    state = weakref.ref(state)
    gc.collect()
    assert state() is not None
    workspace = cupy.empty(size, "u1")
    sv.sampler_preprocess(handle, sampler, workspace)
    assert sv.sampler_get_squared_norm(handle, sampler) == pytest.approx(1)
    order = sv.SamplerOutput.RANDNUM_ORDER
    assert sv.sampler_sample(handle, sampler, [0, 1, 2], [0.9, 0.1, 0.6, 0.4], order) == [7, 0, 7, 0]
    sv.sampler_destroy(sampler)
    assert state() is None


def test_bits_are_swapped_and_read_back(statevec, cupy):
    sv, handle, kind = statevec
    host, copy = random_states(8), np.empty(8, "c16")
    state = cupy.asarray(host)
    sv.swap_index_bits(handle, state, kind, 3, [(0, 2)], None, None)
    np.testing.assert_array_equal(state.get(), host.reshape(2, 2, 2).T.ravel())
    accessor, _ = sv.accessor_create_view(handle, state, kind, 3, [2, 1, 0], None, None)
    sv.accessor_get(handle, accessor, copy, 0, 8)
    cupy.cuda.Device().synchronize()
    np.testing.assert_array_equal(copy, host)
    sv.accessor_destroy(accessor)


def test_a_batch_of_states(statevec, cupy):
    sv, handle, kind = statevec
    host, gates, choices = random_states(3, 2), np.array([HADAMARD, PAULI_X]), np.array([1, 0, 1], "i4")
    states, workspace, rows = cupy.asarray(host), cupy.empty(1 << 20, "u1"), sv.MatrixLayout.ROW
    batch, indexed = (handle, states, kind, 1, 3, 2), sv.MatrixMapType.MATRIX_INDEXED
    sv.apply_matrix_batched(*batch, indexed, choices, gates, kind, rows, 0, 2, [0], None, None, 0, workspace)
    wanted = np.einsum("sij,sj->si", gates[choices], host)
    np.testing.assert_allclose(states.get(), wanted)
    probabilities, values = cupy.empty((3, 2)), np.empty((3, 2), "c16")
    sv.abs2sum_array_batched(*batch, probabilities, 2, [0], None, None)
    np.testing.assert_allclose(probabilities.get(), abs(wanted) ** 2)
    sv.compute_expectation_batched(*batch, values, gates, kind, rows, 2, [0], 0, workspace)
    cupy.cuda.Device().synchronize()
    np.testing.assert_allclose(values, np.einsum("si,gij,sj->sg", wanted.conj(), gates, wanted))


def test_custatevec_refuses_wrong_arrays(statevec, cupy):
    sv, handle, kind = statevec

    def apply(state, qubits, targets):
        sv.apply_matrix(handle, state, kind, qubits, HADAMARD, kind, 0, 0, targets, None, None, 0, None)

    state = cupy.asarray(GHZ)
    with pytest.raises(ValueError, match="'sv': it holds 8 items"):
        apply(state, 4, [0])
    with pytest.raises(ValueError, match="'matrix': it holds 4 items"):
        apply(state, 3, [0, 1])
    with pytest.raises(TypeError, match="complex64"):
        apply(state.astype("c8"), 3, [0])
    with pytest.raises(sv.cuStateVecError, match="INVALID_VALUE"):
        apply(state, 3, [3])


def attach_scratch(tn, handle, workspace, cupy):
    """Return the memory, which the caller must keep."""
    kept = []
    for space, arrays in [(tn.Memspace.DEVICE, cupy), (tn.Memspace.HOST, np)]:
        scratch = tn.WorkspaceKind.SCRATCH
        if size := tn.workspace_get_memory_size(handle, workspace, tn.WorksizePref.RECOMMENDED, space, scratch):
            kept.append(arrays.empty(size, "u1"))
            tn.workspace_set_memory(handle, workspace, space, scratch, kept[-1])
    return kept


def test_a_network_is_contracted(tensornet, cupy):
    tn, handle = tensornet
    real, attribute = tn.DataType.R_64F, tn.ContractionOptimizerInfoAttribute
    host = [np.random.default_rng(0).random(shape) for shape in [(4, 5), (5, 6), (6, 3)]]
    inputs, output = [cupy.asarray(matrix) for matrix in host], cupy.empty((4, 3), order="F")
    network = tn.create_network(handle)
    for mode, matrix in enumerate(inputs):
        tensor = tn.network_append_tensor(handle, network, matrix.shape, [mode, mode + 1], None, real)
        tn.network_set_input_tensor_memory(handle, network, tensor, matrix, [matrix.shape[1], 1])
    tn.network_set_output_tensor(handle, network, [0, 3], real)
    tn.network_set_output_tensor_memory(handle, network, output, None)

    config, found = (
        tn.create_contraction_optimizer_config(handle),
        tn.create_contraction_optimizer_info(handle, network),
    )
    tn.contraction_optimize(handle, network, config, 1 << 28, found)
    packed = tn.contraction_optimizer_info_pack_data(handle, found)
    plan = tn.create_contraction_optimizer_info_from_packed_data(handle, network, packed)
    tn.network_set_optimizer_info(handle, network, plan)
    assert tn.contraction_optimizer_info_get_attribute(handle, plan, attribute.NUM_SLICES) == 1
    pairs = tn.NodePair(2)
    tn.contraction_optimizer_info_get_attribute(handle, plan, attribute.PATH, tn.ContractionPath(data=pairs))
    assert {pairs[1].first, pairs[1].second} == {0, 1}

    workspace = tn.create_workspace_descriptor(handle)
    tn.workspace_compute_contraction_sizes(handle, network, plan, workspace)
    _scratch = attach_scratch(tn, handle, workspace, cupy)
    tn.network_prepare_contraction(handle, network, workspace)
    tn.network_contract(handle, network, 0, workspace, None, None)
    np.testing.assert_allclose(output.get(), np.linalg.multi_dot(host))
    tn.destroy_network(network)


def test_a_truncated_svd(tensornet, cupy):
    tn, handle = tensornet
    random = np.random.default_rng(0)
    host = random.random((6, 2)) @ random.random((2, 4))
    matrix, u, s, v = cupy.asarray(host, order="F"), cupy.empty(24), cupy.empty(4), cupy.empty(16)
    of_matrix, of_u, of_v = (
        tn.create_tensor_descriptor(handle, extents, None, modes, tn.DataType.R_64F)
        for extents, modes in [((6, 4), (0, 1)), ((6, 4), (0, 2)), ((4, 4), (2, 1))]
    )
    config, info = tn.create_tensor_svd_config(handle), tn.create_tensor_svd_info(handle)
    tn.tensor_svd_config_set_attribute(handle, config, tn.TensorSVDConfigAttribute.ABS_CUTOFF, 1e-9)
    workspace = tn.create_workspace_descriptor(handle)
    tn.workspace_compute_svd_sizes(handle, of_matrix, of_u, of_v, config, workspace)
    _scratch = attach_scratch(tn, handle, workspace, cupy)
    tn.tensor_svd(handle, of_matrix, matrix, of_u, u, s, of_v, v, config, info, workspace, None)
    assert tn.tensor_svd_info_get_attribute(handle, info, tn.TensorSVDInfoAttribute.REDUCED_EXTENT) == 2
    np.testing.assert_allclose(s.get()[:2], np.linalg.svd(host)[1][:2])
    assert tn.get_tensor_details(handle, of_u)[1:] == ([0, 2], [6, 2], [1, 6])


def test_a_circuit_as_a_network(tensornet, cupy):
    tn, handle = tensornet
    kind = tn.DataType.C_64F
    state = tn.create_state(handle, tn.StatePurity.PURE, [2, 2, 2], kind)
    # Only the bindings hold these gates, and CuPy would hand the memory of a freed one to the next.
    tn.state_apply_tensor_operator(handle, state, [0], cupy.asarray(HADAMARD), None, 1, 0, 1)
    for qubit in (0, 1):
        flip = cupy.asarray(PAULI_X)
        tn.state_apply_controlled_tensor_operator(handle, state, [qubit], None, [qubit + 1], flip, None, 1, 0, 1)
    assert tn.get_output_state_details(handle, state, None, None) == [3]

    workspace, amplitudes, norm = tn.create_workspace_descriptor(handle), cupy.empty(8, "c16"), np.zeros(1, "c16")
    accessor = tn.create_accessor(handle, state, None, None)
    tn.accessor_prepare(handle, accessor, 1 << 28, workspace, None)
    _scratch = attach_scratch(tn, handle, workspace, cupy)
    tn.accessor_compute(handle, accessor, None, workspace, amplitudes, norm, None)
    np.testing.assert_allclose(amplitudes.get(), GHZ, atol=1e-12)
    assert norm[0] == pytest.approx(1)

    operator, value = tn.create_network_operator(handle, [2, 2, 2], kind), np.zeros(1, "c16")
    modes, factors = np.array([[0], [2]], "i4"), [cupy.asarray(PAULI_Z)] * 2
    tn.network_operator_append_product(handle, operator, 0.5 + 2j, [1, 1], modes, None, factors)
    expectation = tn.create_expectation(handle, state, operator)
    tn.expectation_prepare(handle, expectation, 1 << 28, workspace, None)
    _scratch = attach_scratch(tn, handle, workspace, cupy)
    tn.expectation_compute(handle, expectation, workspace, value, None, None)
    assert value[0] == pytest.approx(0.5 + 2j)

    sampler, samples = tn.create_sampler(handle, state, [0, 1, 2]), np.empty((64, 3), "i8")
    tn.sampler_configure(handle, sampler, tn.SamplerAttribute.CONFIG_DETERMINISTIC, 1)
    tn.sampler_prepare(handle, sampler, 1 << 28, workspace, None)
    _scratch = attach_scratch(tn, handle, workspace, cupy)
    tn.sampler_sample(handle, sampler, 64, workspace, samples, None)
    assert set(map(tuple, samples.tolist())) == {(0, 0, 0), (1, 1, 1)}
    tn.destroy_sampler(sampler)
    tn.destroy_expectation(expectation)
    tn.destroy_accessor(accessor)
    tn.destroy_state(state)


def test_cutensornet_refuses_wrong_arrays(tensornet, cupy):
    tn, handle = tensornet
    with pytest.raises(ValueError, match="'mode_labels'"):
        tn.create_tensor_descriptor(handle, 2, [6, 4], None, [0], tn.DataType.R_64F)
    workspace, space = tn.create_workspace_descriptor(handle), tn.Memspace.DEVICE
    with pytest.raises(ValueError, match="holds 256 bytes"):
        tn.workspace_set_memory(handle, workspace, space, tn.WorkspaceKind.SCRATCH, cupy.empty(256, "u1"), 512)
    state = tn.create_state(handle, tn.StatePurity.PURE, [2, 2], tn.DataType.C_64F)
    with pytest.raises(ValueError, match="'tensor_mode_strides': it holds 1 items"):
        tn.state_apply_tensor_operator(handle, state, [0], cupy.asarray(HADAMARD), [1], 1, 0, 1)
    tn.destroy_state(state)
