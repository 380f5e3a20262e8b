"""The measurements that come from a colour or infrared image."""
