"""The .nwire file, where its data comes from, and writing files safely."""
