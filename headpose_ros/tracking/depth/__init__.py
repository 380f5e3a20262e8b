"""The measurements that come from depth: detector, crop, regression, PnP and ICP."""
