; Inno Setup's recipe. It installs for one user, so it needs no administrator.
[Setup]
AppId=org.neurowire.Neurowire
AppName=Neurowire
AppVersion={#Version}
PrivilegesRequired=lowest
DefaultDirName={autopf}\Neurowire
DisableProgramGroupPage=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
SetupIconFile=..\build\neurowire.ico
UninstallDisplayIcon={app}\neurowire-window.exe
Compression=lzma2/max
SolidCompression=yes
WizardStyle=modern
OutputDir=..\dist
OutputBaseFilename=neurowire-{#Version}-windows-setup

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\dist\neurowire\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Neurowire"; Filename: "{app}\neurowire-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.nwire"; ValueType: string; ValueData: "Neurowire.Project"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\Neurowire.Project"; ValueType: string; ValueData: "Neurowire project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Neurowire.Project\DefaultIcon"; ValueType: string; ValueData: "{app}\neurowire-window.exe,0"
Root: HKA; Subkey: "Software\Classes\Neurowire.Project\shell\open\command"; ValueType: string; ValueData: """{app}\neurowire-window.exe"" ""%1"""

[Run]
Filename: "{app}\neurowire-window.exe"; Description: "Open Neurowire"; Flags: nowait postinstall skipifsilent
