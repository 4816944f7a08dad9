package remote

// InstanceIdentity is the property that lets a catalog act as the machine it runs
// on. Without it no driver asks a cloud's instance metadata address.
const InstanceIdentity = "use-instance-identity"
