"""All that can leave the machine: the policy, what a request holds, and the one gateway it goes through."""
