// The attributes of a launch, a stream or a kernel node. Most of them only tune a GPU's speed.
#pragma once

#include <ferry_sim/types.h>

FERRY_SIM_ENUM(cudaLaunchAttributeID, cudaLaunchAttributeIgnore,
               cudaLaunchAttributeAccessPolicyWindow, cudaLaunchAttributeCooperative,
               cudaLaunchAttributeSynchronizationPolicy, cudaLaunchAttributeClusterDimension,
               cudaLaunchAttributeClusterSchedulingPolicyPreference,
               cudaLaunchAttributeProgrammaticStreamSerialization,
               cudaLaunchAttributeProgrammaticEvent, cudaLaunchAttributePriority,
               cudaLaunchAttributeMemSyncDomainMap, cudaLaunchAttributeMemSyncDomain,
               cudaLaunchAttributePreferredClusterDimension,
               cudaLaunchAttributeLaunchCompletionEvent,
               cudaLaunchAttributeDeviceUpdatableKernelNode,
               cudaLaunchAttributePreferredSharedMemoryCarveout,
               cudaLaunchAttributeNvlinkUtilCentricScheduling = 16);
FERRY_SIM_ENUM(cudaSynchronizationPolicy, cudaSyncPolicyAuto = 1, cudaSyncPolicySpin,
               cudaSyncPolicyYield, cudaSyncPolicyBlockingSync);
FERRY_SIM_ENUM(cudaClusterSchedulingPolicy, cudaClusterSchedulingPolicyDefault,
               cudaClusterSchedulingPolicySpread, cudaClusterSchedulingPolicyLoadBalancing);
FERRY_SIM_ENUM(cudaLaunchMemSyncDomain, cudaLaunchMemSyncDomainDefault,
               cudaLaunchMemSyncDomainRemote);
FERRY_SIM_STRUCT(cudaLaunchMemSyncDomainMap, unsigned char default_, remote;);

typedef union cudaLaunchAttributeValue {
  char pad[64];
  cudaAccessPolicyWindow accessPolicyWindow;
  struct {
    unsigned x, y, z;
  } clusterDim, preferredClusterDim;
  struct {
    cudaEvent_t event;
    int flags, triggerAtBlockStart;
  } programmaticEvent, launchCompletionEvent;
  int cooperative, programmaticStreamSerializationAllowed, priority;
  unsigned sharedMemCarveout, nvlinkUtilCentricScheduling;
  cudaSynchronizationPolicy syncPolicy;
  cudaClusterSchedulingPolicy clusterSchedulingPolicyPreference;
  cudaLaunchMemSyncDomainMap memSyncDomainMap;
  cudaLaunchMemSyncDomain memSyncDomain;
} cudaLaunchAttributeValue;
FERRY_SIM_STRUCT(cudaLaunchAttribute, cudaLaunchAttributeID id; cudaLaunchAttributeValue val;);

typedef cudaLaunchAttributeID cudaStreamAttrID, cudaKernelNodeAttrID;
typedef cudaLaunchAttributeValue cudaStreamAttrValue, cudaKernelNodeAttrValue;
#define cudaStreamAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaStreamAttributeSynchronizationPolicy cudaLaunchAttributeSynchronizationPolicy
#define cudaStreamAttributePriority cudaLaunchAttributePriority
#define cudaStreamAttributeMemSyncDomain cudaLaunchAttributeMemSyncDomain
#define cudaStreamAttributeMemSyncDomainMap cudaLaunchAttributeMemSyncDomainMap
#define cudaKernelNodeAttributeAccessPolicyWindow cudaLaunchAttributeAccessPolicyWindow
#define cudaKernelNodeAttributeCooperative cudaLaunchAttributeCooperative
#define cudaKernelNodeAttributePriority cudaLaunchAttributePriority
#define cudaKernelNodeAttributeClusterDimension cudaLaunchAttributeClusterDimension
