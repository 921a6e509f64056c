"""What to call the getters of NVML and of the driver with.

Each class has an attribute for each parameter's name, which makes its object when first asked for. A method with a
getter's name gives the arguments that are special to that getter.
"""

import os
from functools import cached_property

PTX = b"""
.version 8.0
.target sm_75
.address_size 64
.visible .global .u32 counter;
.visible .global .attribute(.managed) .u32 managed;
.visible .entry first(.param .u64 a, .param .u32 b) { ret; }
.visible .entry second() { ret; }
"""


class NvmlArguments:
    # The first of each, or a null handle for what only a change of settings could make.
    index = id = fan = link = counter = sensor_index = display_index = cpu_number = type = scope = 0
    profile = profile_id = eng_profile = last_seen_time_stamp = 0
    unit = gpu_instance = compute_instance = vgpu_instance = vgpu_type_id = set = 0
    length = 80

    def __init__(self, nvml):
        self.nvml = nvml
        nvml.init()
        self.pid = os.getpid()
        self.device = self.device1 = self.device2 = self.mig_device = nvml.device_get_handle_by_index(0)
        self.pci_info = nvml.device_get_pci_info(self.device)
        self.pci_bus_id = self.pci_info.bus_id
        self.uuid = nvml.device_get_uuid(self.device)
        self.buffer_size = 4096
        self.pgpu_metadata = nvml.VgpuPgpuMetadata.from_bytes(bytes(self.buffer_size))
        self.vgpu_metadata = nvml.VgpuMetadata.from_bytes(bytes(self.buffer_size))
        self.values_count = 1
        self.values = nvml.FieldValue(field_id=nvml.FI_DEV_ECC_CURRENT)

    @cached_property
    def serial(self):
        return self.nvml.device_get_serial(self.device)

    @cached_property
    def memory_clock_m_hz(self):
        return self.nvml.device_get_supported_memory_clocks(self.device)[0]

    def device_get_handle_by_uuidv(self):
        uuid = self.nvml.UUID(type=self.nvml.UUIDType.ASCII)
        uuid.value.str = self.uuid
        return {"uuid": uuid}


class DriverArguments:
    ordinal = dev = device = peer_dev = src_device = dst_device = flags = level = plane_idx = dim = 0
    array_index = mip_level = dynamic_smem_size = block_size_limit = 0
    param_index = num_channels = num_blocks = 1
    num_kernels = num_functions = 2
    block_size = 128
    size = count = 4096
    name = "first"
    block_size_to_dynamic_smem_size = None
    # Null handles, for what only another API or an older PTX could make.
    resource = h_surf_ref = 0

    def __init__(self, driver):
        self.driver = driver
        driver.init(0)
        self.ctx = self.h_ctx = driver.device_primary_ctx_retain(0)
        driver.ctx_set_current(self.ctx)
        self.pid = os.getpid()
        self.pci_bus_id = driver.device_get_pci_bus_id(0)
        self.location = driver.MemLocation(type=driver.MemLocationType.DEVICE)
        self.prop = driver.MemAllocationProp(type=driver.MemAllocationType.PINNED, location=self.location)
        self.pool = self.mem_pool = driver.device_get_default_mem_pool(0)
        self.ptr = self.dptr = driver.mem_alloc(self.size)
        self.dev_ptr = driver.mem_alloc_managed(self.size, driver.MemAttachFlags.GLOBAL)
        self.p = driver.mem_host_alloc(self.size, driver.MEMHOSTALLOC_DEVICEMAP)
        self.h_stream = driver.stream_create_with_priority(driver.StreamFlags.NON_BLOCKING, -1)
        self.event = self.h_event = driver.event_create(
            driver.EventFlags.INTERPROCESS | driver.EventFlags.DISABLE_TIMING
        )
        self.mod = self.hmod = driver.module_load_data(PTX)
        self.func = self.hfunc = self.function = driver.module_get_function(self.mod, self.name)
        self.lib = self.library = driver.library_load_data(PTX, [], [], 0, [], [], 0)
        self.kernel = driver.library_get_kernel(self.lib, self.name)
        self.shape = driver.Array3DDescriptor(width=16, height=8, format=driver.ArrayFormat.FLOAT, num_channels=1)
        self.shape.flags = driver.ARRAY3D_SURFACE_LDST
        self.array = self.h_array = driver.array3d_create(self.shape)
        self.mipmap = self.h_mipmapped_array = driver.mipmapped_array_create(self.shape, 2)
        self.one_thread = {f"{part}_dim_{axis}": 1 for part in ("grid", "block") for axis in "xyz"}
        self.config = driver.LaunchConfig(**self.one_thread)
        self.h_graph = driver.graph_create(0)
        root = driver.graph_add_empty_node(self.h_graph, [], 0)
        kernel = driver.KernelNodeParams(func=driver.module_get_function(self.mod, "second"), **self.one_thread)
        self.h_node = driver.graph_add_kernel_node(self.h_graph, [root], 1, kernel)
        for _ in range(2):
            driver.graph_add_empty_node(self.h_graph, [self.h_node], 1)

    @cached_property
    def h_graph_exec(self):
        return self.driver.graph_instantiate(self.h_graph, 0)

    @cached_property
    def handle(self):
        return self.driver.mem_create(self.driver.mem_get_allocation_granularity(self.prop, 0), self.prop, 0)

    @cached_property
    def green_ctx(self):
        resource = self.driver.device_get_dev_resource(0, self.driver.DevResourceType.SM)
        return self.driver.green_ctx_create(self.driver.dev_resource_generate_desc([resource], 1), 0, 1)

    @cached_property
    def h_tex_ref(self):
        return self.driver.tex_ref_create()

    @cached_property
    def array_resource(self):
        resource = self.driver.ResourceDesc(res_type=self.driver.Resourcetype.ARRAY)
        resource.res.array.h_array = self.array
        return resource

    @cached_property
    def tex_object(self):
        return self.driver.tex_object_create(self.array_resource, self.driver.TextureDesc(), None)

    @cached_property
    def surf_object(self):
        return self.driver.surf_object_create(self.array_resource)

    def node(self, add, *arguments):
        return {"h_node": add(self.h_graph, [], 0, *arguments)}

    def graph_child_graph_node_get_graph(self):
        return self.node(self.driver.graph_add_child_graph_node, self.driver.graph_create(0))

    def graph_event_record_node_get_event(self):
        return self.node(self.driver.graph_add_event_record_node, self.driver.event_create(0))

    def graph_event_wait_node_get_event(self):
        return self.node(self.driver.graph_add_event_wait_node, self.driver.event_create(0))

    def graph_host_node_get_params(self):
        return self.node(self.driver.graph_add_host_node, self.driver.HostNodeParams(fn=print, user_data=7))

    def graph_memset_node_get_params(self):
        fill = self.driver.MemsetNodeParams(dst=self.ptr, value=7, element_size=4, width=8, height=1)
        return self.node(self.driver.graph_add_memset_node, fill, self.ctx)

    def graph_memcpy_node_get_params(self):
        ends = {f"{end}_memory_type": self.driver.Memorytype.DEVICE for end in ("src", "dst")}
        copy = self.driver.Memcpy3D(src_device=self.ptr, dst_device=self.ptr + 64, width_in_bytes=8, **ends)
        copy.height = copy.depth = 1
        return self.node(self.driver.graph_add_memcpy_node, copy, self.ctx)

    def graph_mem_alloc_node_get_params(self):
        pool = self.driver.MemPoolProps(alloc_type=self.prop.type, location=self.location)
        self.allocation = self.driver.MemAllocNodeParams(pool_props=pool, bytesize=self.size)
        return self.node(self.driver.graph_add_mem_alloc_node, self.allocation)

    def graph_mem_free_node_get_params(self):
        allocates = self.graph_mem_alloc_node_get_params()["h_node"]
        return {"h_node": self.driver.graph_add_mem_free_node(self.h_graph, [allocates], 1, self.allocation.dptr)}

    def array_get_memory_requirements(self):
        self.shape.flags = self.driver.ARRAY3D_DEFERRED_MAPPING
        return {
            "array": self.driver.array3d_create(self.shape),
            "mipmap": self.driver.mipmapped_array_create(self.shape, 2),
        }

    mipmapped_array_get_memory_requirements = array_get_memory_requirements

    def green_ctx_get_dev_resource(self):
        return {"h_ctx": self.green_ctx}

    def kernel_get_name(self):
        return {"hfunc": self.kernel}

    def module_get_global(self):
        return {"name": "counter"}

    library_get_global = module_get_global

    def library_get_managed(self):
        return {"name": "managed"}

    def library_get_unified_function(self):
        return {"symbol": self.name}

    def get_proc_address(self):
        return {"symbol": "cuInit", "cuda_version": 12000}

    def multicast_get_granularity(self):
        return {"prop": self.driver.MulticastObjectProp(num_devices=2, size=2**21)}

    def device_get_host_atomic_capabilities(self):
        return {"operations": list(self.driver.AtomicOperation)[:3], "count": 3}

    device_get_p2p_atomic_capabilities = device_get_host_atomic_capabilities
