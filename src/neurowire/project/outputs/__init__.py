"""What a project writes for other people and programs: scored sheets, reports and exports."""
