#define KIT_BUS_PCI 1
#define KIT_BUS_USB 2
#define KIT_BUS_NAME "bus"
#define kitEventPowerLost 4
